"""A small labelled conversation, as a table that a person can fill in."""

TEMPLATE = """\
speaker,text,fact_id,query_type,required_fact_ids,stale_fact_ids,ground_truth
Ines,The launch venue is Harbour Hall.,old-venue,,,,
Karl,"Good, I'll tell the caterers.",,,,,
Ines,The launch venue is now Mill House.,venue,,,,
Karl,Mill House seats 140 guests.,seats,,,,
Karl,What is the launch venue?,,update,venue,old-venue,Mill House
Ines,How many guests does the launch venue seat?,,join,"venue, seats",,140
Ines,Who is the photographer?,,unanswerable,,,
"""
