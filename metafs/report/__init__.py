"""The page of a run or a sweep. `build.write_report` is the way in."""
