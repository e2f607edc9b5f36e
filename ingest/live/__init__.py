"""From frames that keep coming to an activity that keeps growing."""
