"""Finding objects by words: by their looks, their names, their steps and their video's task."""
