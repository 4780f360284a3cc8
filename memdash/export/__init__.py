"""A conversation's graph for other tools: Cypher, GraphML and Neo4j."""
