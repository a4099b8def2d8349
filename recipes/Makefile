# Trains the shipped models again, into runs/NAME-small, and goes on where it stopped.
# Part of the top Makefile: run `make models`, or `make runs/english/model.tar.gz`, from the repository's root.
.PHONY: models
models: $(foreach name,english english-fast english-large multilingual,runs/$(name)-small)

# Each stage of training, as "its archive: what it reads | its config".
# The shipped configs record the two folders named -final, so those keep their names.
runs/english-head/model.tar.gz: runs/constructed.tsv runs/pronouns.jsonl | recipes/english/1-head.jsonnet
runs/english/model.tar.gz: runs/english-head/model.tar.gz runs/passages.jsonl | experiments/english.jsonnet

runs/english-fast-labeller/model.tar.gz: | recipes/english-fast/labeller.jsonnet
runs/english-fast-head/model.tar.gz: | recipes/english-fast/1-head.jsonnet
runs/english-fast-lora/model.tar.gz: runs/english-fast-head/model.tar.gz | recipes/english-fast/2-lora.jsonnet
runs/english-fast-model-labelled/model.tar.gz: runs/english-fast-lora/model.tar.gz runs/model-labelled.jsonl | recipes/english-fast/3-model-labelled.jsonnet
runs/english-fast-distilled/model.tar.gz: runs/english-fast-model-labelled/model.tar.gz runs/teacher-labels.jsonl | recipes/english-fast/4-distilled.jsonnet
runs/english-fast-final/model.tar.gz: runs/english-fast-distilled/model.tar.gz runs/constructed.tsv | recipes/english-fast/5-constructed.jsonnet
runs/english-fast/model.tar.gz: runs/english-fast-final/model.tar.gz | experiments/english-fast.jsonnet

runs/english-large-head/model.tar.gz: | recipes/english-large/1-head.jsonnet
runs/english-large-final/model.tar.gz: runs/english-large-head/model.tar.gz runs/constructed.tsv | recipes/english-large/2-constructed.jsonnet
runs/english-large/model.tar.gz: runs/english-large-final/model.tar.gz | experiments/english-large.jsonnet

runs/english-gold/model.tar.gz: | recipes/english-gold.jsonnet
runs/multilingual/model.tar.gz: | experiments/multilingual.jsonnet

# Recovering a finished run would pack its old weights as new, and training it again would lose them.
.PRECIOUS: runs/%/model.tar.gz
runs/%/model.tar.gz: | install
	@test ! -e $@ || { echo "$(@D) is older than $?: delete it to train it again, or touch $@ to keep it" >&2; exit 1; }
	$(BIN)/allennlp train $(or $(filter %.jsonnet,$|),experiments/$*.jsonnet) -s $(@D) --recover

# The small form, which is what ships. english-fast is a mean of its last two stages.
runs/%-small: runs/%/model.tar.gz
	rm -rf $@
	$(BIN)/allennlp export $< $@

runs/english-last runs/english-fast-last runs/english-large-last: runs/%-last: runs/%/model.tar.gz
	rm -rf $@
	$(BIN)/allennlp export $< $@

runs/english-fast-mean: runs/english-fast-final-small runs/english-fast-last
	rm -rf $@
	$(BIN)/python -m recipes.blend $^ $@ --share 0.7

# The English models get their syntax head last.
runs/english-small: runs/english-last
runs/english-fast-small: runs/english-fast-mean
runs/english-large-small: runs/english-large-last
runs/english-small runs/english-fast-small runs/english-large-small:
	rm -rf $@
	$(BIN)/python -m recipes.syntax $^ $@

# The data that is made, and not downloaded.
TEACHERS ?= runs/english-large-head/model.tar.gz runs/english-gold/model.tar.gz

runs/teacher-labels.jsonl: runs/unlabelled.jsonl $(filter runs/%,$(TEACHERS))
	$(BIN)/python -m recipes.data.teacher_labels $< $@ $(TEACHERS)

runs/model-labelled.jsonl: runs/english-fast-labeller/model.tar.gz
	$(BIN)/python -m recipes.data.label_text $< $@

runs/unlabelled.jsonl: | install
	mkdir -p runs
	$(BIN)/python -m recipes.data.unlabelled_text $@

runs/pronouns.jsonl: | install
	mkdir -p runs
	$(BIN)/python -m recipes.pronouns.corpus $@

runs/passages.jsonl: | install
	mkdir -p runs
	$(BIN)/python -m recipes.passages.corpus $@

runs/constructed.tsv: | install
	mkdir -p runs
	$(BIN)/python -m recipes.data.constructed_text $@
