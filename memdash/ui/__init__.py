"""Streamlit widgets, state and caches."""
