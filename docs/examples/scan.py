"""Scan, then go through every scan of the structure. Needs RIG_URL and RIG_TOKEN."""

import os
import uuid

import httpx

headers = {"Authorization": f"Bearer {os.environ['RIG_TOKEN']}"}
with httpx.Client(base_url=f"{os.environ['RIG_URL']}/api/v1", headers=headers, timeout=120) as rig:
    request = {"place": {"structure": "Mill Bridge", "element": "Pier 4"}}
    started = rig.post("/scans?wait=captured", json=request, headers={"Idempotency-Key": str(uuid.uuid4())})
    print("The rig may move.")
    scan = rig.get(f"/scans/{started.raise_for_status().json()['id']}?wait=true").json()
    for crack in scan["cracks"]:
        print(f"{crack['width_mm']} ± {crack['width_uncertainty_mm']} mm")

    query = {"structure": "Mill Bridge"}
    while True:
        page = rig.get("/scans", params=query).raise_for_status().json()
        for item in page["items"]:
            print(item["id"], item["place"]["element"], item["verdict"])
        if not page["next"]:
            break
        query["before"] = page["next"]
