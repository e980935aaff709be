# Snakemake loads this profile by itself.

# Without this, Snakemake would stop to ask for --cores.
cores: all
# The default scheduler solves an integer program for each decision, which costs more than it saves.
scheduler: greedy
# After a kill, redo the jobs that were running instead of stopping to ask.
rerun-incomplete: true
# The workflow takes a lock of its own, which a killed run cannot leave behind.
nolock: true
