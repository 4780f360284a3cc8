"""Facts from English sentences, by rules."""
