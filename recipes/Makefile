# Trains the shipped models again, into runs/NAME-small, and goes on where it stopped.
# Part of the top Makefile: run `make models`, or `make runs/english/model.tar.gz`, from the repository's root.
.PHONY: models
models: $(foreach name,english english-fast english-large multilingual,runs/$(name)-small)

# Each run, as "its archive: what it reads | its config".
runs/english-head/model.tar.gz: runs/constructed.tsv runs/pronouns.jsonl | recipes/english-head.jsonnet
runs/english/model.tar.gz: runs/english-head/model.tar.gz runs/passages.jsonl | experiments/english.jsonnet
runs/english-fast/model.tar.gz: runs/english-fast-start | experiments/english-fast.jsonnet
runs/english-large/model.tar.gz: runs/english-large-start | experiments/english-large.jsonnet
runs/multilingual/model.tar.gz: | experiments/multilingual.jsonnet

# These two start from english's head.
runs/english-fast-start runs/english-large-start: runs/%-start: runs/english-small
	rm -rf $@
	$(BIN)/python -m recipes.transplant $< experiments/$*.jsonnet $@

# Recovering a finished run would pack its old weights as new, and training it again would lose them.
.PRECIOUS: runs/%/model.tar.gz
runs/%/model.tar.gz: | install
	@test ! -e $@ || { echo "$(@D) is older than $?: delete it to train it again, or touch $@ to keep it" >&2; exit 1; }
	$(BIN)/allennlp train $(or $(filter %.jsonnet,$|),experiments/$*.jsonnet) -s $(@D) --recover

# The small form, which is what ships.
runs/%-small: runs/%/model.tar.gz
	rm -rf $@
	$(BIN)/allennlp export $< $@

# The English models get their syntax head last.
runs/english-last runs/english-fast-last runs/english-large-last: runs/%-last: runs/%/model.tar.gz
	rm -rf $@
	$(BIN)/allennlp export $< $@

runs/english-small runs/english-fast-small runs/english-large-small: runs/%-small: runs/%-last
	rm -rf $@
	$(BIN)/python -m recipes.syntax $< $@

# The data that is made, and not downloaded. The teachers' labels are for a model of your own.
TEACHERS ?= coref://english coref://english-large

runs/teacher-labels.jsonl: runs/unlabelled.jsonl $(filter runs/%,$(TEACHERS))
	$(BIN)/python -m recipes.data.teacher_labels $< $@ $(TEACHERS)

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
