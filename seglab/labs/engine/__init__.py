"""The mechanism that the labs share. lab.py explains how to write one."""
