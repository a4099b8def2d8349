// The first of the two runs that make coref://english: its head, on RoBERTa's cached features.
import 'lib/shipped.libsonnet'
