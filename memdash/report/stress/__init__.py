"""Where each memory breaks under noise, distance, hops and a tight budget."""
