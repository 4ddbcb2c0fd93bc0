/*
 * probe.c
 *	  A join filter, at the scan's end.
 *
 * Each filter is judged on every few thousand rows.  The one that has removed
 * most goes first, and one that removes too little to pay for itself pauses,
 * for twice as long each time.  It skips extents all the while.
 */
#include "postgres.h"

#include "scan/probe.h"

#define ROWS_PER_TRIAL 4096
#define USELESS_PASS_RATE 0.9F
#define FIRST_PAUSE_PAGES 128
#define MAX_PAUSE_LEVEL 5

ZmProbe *
zm_probe_create(ZmProbeSpec spec, ZmFetchKeySet fetch, void *producer)
{
	ZmProbe *probe = palloc0(sizeof(ZmProbe));

	probe->spec = spec;
	probe->fetch = fetch;
	probe->producer = producer;
	probe->source.encoding = spec.encoding;
	probe->source.collation = spec.collation;
	if (spec.encoding == ZM_ENCODING_NONE)
		fmgr_info(spec.hash, &probe->source.hash);
	return probe;
}

/* The joins may have other keys this time. */
void
zm_probes_reset(List *probes)
{
	ListCell *cell;

	foreach(cell, probes)
	{
		ZmProbe *probe = lfirst(cell);

		probe->set = NULL;
		probe->tested = probe->passed = probe->pause = probe->pause_level = 0;
	}
}

/* Pick up filters that have become ready.  Returns true if any has. */
bool
zm_probes_refresh(List *probes)
{
	bool any = false;
	ListCell *cell;

	foreach(cell, probes)
	{
		ZmProbe *probe = lfirst(cell);

		if (probe->set != NULL ||
			(probe->set = probe->fetch(probe->producer)) == NULL)
			continue;
		probe->stats.kind = probe->set->kind;
		probe->stats.size = probe->set->size;
		probe->stats.nkeys = probe->set->bounds.count;
		any = true;
	}
	return any;
}

static void
end_trial(ZmProbe *probe, bool adaptive)
{
	probe->pass_rate = (float) probe->passed / (float) probe->tested;
	probe->tested = probe->passed = 0;

	if (!adaptive || probe->pass_rate < USELESS_PASS_RATE ||
		(probe->relied_on && zm_probe_decides_join(probe)))
		probe->pause_level = 0;
	else
	{
		probe->pause = FIRST_PAUSE_PAGES << probe->pause_level;
		probe->pause_level = Min(probe->pause_level + 1, MAX_PAUSE_LEVEL);
		probe->stats.pauses++;
	}
}

static int
compare_pass_rates(const ListCell *a, const ListCell *b)
{
	float x = ((const ZmProbe *) lfirst(a))->pass_rate;
	float y = ((const ZmProbe *) lfirst(b))->pass_rate;

	return (x > y) - (x < y);
}

/* Narrow a page's selection by all of a scan's filters.  Reorders the list. */
int
zm_probes_select(List *probes, bool adaptive, ZmBatch *batch, ZmRow *rows,
				 int n)
{
	bool judged = false;
	ListCell *cell;

	foreach(cell, probes)
	{
		ZmProbe *probe = lfirst(cell);
		int before = n;

		if (probe->set == NULL || n == 0)
			continue;
		if (probe->pause > 0)
		{
			probe->pause--;
			continue;
		}

		n = zm_keyset_select(probe->set,
							 &probe->source,
							 batch,
							 probe->spec.attnum,
							 rows,
							 n);
		probe->stats.rows_removed += before - n;
		probe->tested += before;
		probe->passed += n;
		if (probe->tested >= ROWS_PER_TRIAL)
		{
			end_trial(probe, adaptive);
			judged = true;
		}
	}
	if (judged)
		list_sort(probes, compare_pass_rates);
	return n;
}

void
zm_probe_stats_add(ZmProbeStats *total, const ZmProbeStats *part)
{
	total->extents_removed += part->extents_removed;
	total->rows_removed += part->rows_removed;
	total->pauses += part->pauses;
	if (part->size > 0)
	{
		total->kind = part->kind;
		total->size = part->size;
		total->nkeys = part->nkeys;
	}
}
