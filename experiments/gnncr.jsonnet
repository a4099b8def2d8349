// GNNCR with our departures, and a link threshold from the study. `gnncr-paper.jsonnet` has the paper's own parts.
(import 'lib/ontogum.libsonnet') + (import 'lib/systems.libsonnet').our_gnncr + {
  model+: { decoder+: { link_threshold: -1 } },
}
