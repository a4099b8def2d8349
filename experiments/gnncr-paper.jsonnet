// GNNCR as Liu et al. give it: a GNN refines the spans, and decoding is second-order.
(import 'lib/ontogum.libsonnet') + (import 'lib/systems.libsonnet').gnncr
