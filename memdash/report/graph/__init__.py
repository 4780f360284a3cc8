"""The context graph's history, as data, tables and a drawing."""
