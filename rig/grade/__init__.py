"""What the standards say of a measured defect."""
