"""What `import memdash` offers. Import it from there: these modules may move."""
