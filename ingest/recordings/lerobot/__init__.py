"""LeRobot data sets, versions 2 and 3."""
