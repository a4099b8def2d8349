"""The files of annotation tools: brat, WebAnno and Label Studio."""
