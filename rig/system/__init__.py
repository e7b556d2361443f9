"""The rig among other machinery: installing it, systemd, and copying its scans away."""
