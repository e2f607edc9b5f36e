"""Masks, points, planes and camera poses. The world frame is in metres, with its z axis up."""
