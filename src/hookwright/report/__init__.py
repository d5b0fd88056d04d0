"""Reading the record of decisions: for `log` and `report`."""
