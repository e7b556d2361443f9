"""The rig among other machinery: its installation, access, models and clock, and copying its scans away."""
