#!/usr/bin/env bash
# Scan, print the verdict, and fetch the report. Needs RIG_URL and RIG_TOKEN.
set -euo pipefail
rig() { curl --fail-with-body --silent --show-error --header "Authorization: Bearer $RIG_TOKEN" "$@"; }

# With a key of your own making, a retry can never scan twice.
scan=$(rig --retry 3 "$RIG_URL/api/v1/scans?wait=true" \
    --header "Idempotency-Key: order-4711-pier-3" \
    --json '{"reference": "order 4711", "place": {"structure": "Mill Bridge", "element": "Pier 3"}}')
jq --raw-output '"\(.status): \(.verdict)"' <<<"$scan"
rig --output report.pdf "$RIG_URL/api/v1/scans/$(jq --raw-output .id <<<"$scan")/files/report.pdf"
