// Reading one inspection, as it stands or as one of its revisions was issued.

import { LONG_WORK_MS, useLoaded } from "../shared/loading.js";
import { link } from "../shared/route.js";
import { useMay } from "../shared/state.js";

// `linkTo(rest, query)` leads to a screen of the same revision.
export function useInspection(id, { revision, isAside } = {}) {
  const path = id && `/inspections/${id}`;
  const { value: inspection, error } = useLoaded(path, { query: { revision }, silenceMs: LONG_WORK_MS, isAside });
  const mayChange = useMay("operate") && inspection?.status !== "issued";
  const linkTo = (rest, query) => link(path + rest, { ...query, revision });
  return { inspection, error, path, mayChange, linkTo };
}
