/*
 * walk.c
 *	  Choosing the extents to read, in table order.
 *
 * The map is asked only when the next extent is needed, so a filter that comes
 * late still helps.  Each question is about the largest zone not yet entered,
 * and so the work follows the extents that survive.
 *
 * Parallel processes share only a cursor.  Each advances it either over a zone
 * that it has found can be skipped, or over a few extents that it will read.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "scan/parallel.h"
#include "scan/run.h"

/* A parallel scan is cut into at least this many pieces, if it can be. */
#define MIN_PIECES 64

/* Forget the verdicts on entered zones, because more is known now. */
void
zm_walk_reconsider(ZmRun *run)
{
	memset(run->entered, 0xFF, sizeof(run->entered));
}

void
zm_walk_begin(ZmRun *run)
{
	run->top = zm_zone_over(run->reader->nextents);
	run->limit = zm_shared_work(run->scan) ? 0 : run->reader->nextents;
	zm_walk_reconsider(run);
}

ZmFate
zm_walk_judge(ZmRun *run, ZmZone zone, bool may_answer)
{
	ZmScanState *scan = run->scan;
	ZmVerdict verdict = zm_test_zone(run->test, run->reader, zone);
	ListCell *cell;

	if (verdict == ZM_NONE)
		return (ZmFate){true, ZM_SKIP_CONDITION};

	foreach(cell, scan->probes)
	{
		ZmProbe *probe = lfirst(cell);

		if (probe->set != NULL && scan->options & ZM_SCAN_JOIN_PRUNES &&
			!zm_keyset_overlaps(probe->set,
								probe->spec.encoding,
								&zm_reader_facts(run->reader,
												 probe->spec.attnum,
												 zone)
									 ->summary))
			return (ZmFate){true, ZM_SKIP_JOIN, probe};
	}

	if (may_answer && scan->answerer != NULL && verdict == ZM_ALL &&
		run->recheck == NULL && scan->css.ss.ps.qual == NULL &&
		scan->answerer->can_answer(scan->answerer, run->reader, zone))
		return (ZmFate){true, ZM_SKIP_ANSWERED};
	return (ZmFate){false};
}

/* Pass over the extents from "first" up to "end", which are this process's. */
void
zm_walk_skip(ZmRun *run, ZmZone zone, ZmFate fate, uint32 first, uint32 end)
{
	ZmScanStats *stats = &run->scan->stats;

	stats->extents_skipped[fate.reason] += end - first;
	stats->blocks_skipped[fate.reason] += zm_reader_block_of(run->reader, end) -
										  zm_reader_block_of(run->reader,
															 first);
	if (fate.reason == ZM_SKIP_JOIN)
		fate.probe->stats.extents_removed += end - first;
	if (fate.reason == ZM_SKIP_ANSWERED)
		run->scan->answerer->answer(run->scan->answerer, run->reader, zone);
}

static uint32
end_of_zone(const ZmRun *run, ZmZone zone)
{
	return zm_zone_first(zone) + zm_reader_extents_of(run->reader, zone);
}

/*
 * Find the largest zone around an extent that can be skipped.  One that the map
 * answers for must lie between the extent and "limit".
 */
static ZmFate
judge_around(ZmRun *run, uint32 extent, uint32 limit, ZmZone *zone)
{
	CHECK_FOR_INTERRUPTS();
	for (int level = run->top.level; level >= 0; level--)
	{
		ZmFate fate;

		*zone = zm_zone_of(extent, level);
		if (run->entered[level] == zone->index)
			continue;
		fate = zm_walk_judge(run,
							 *zone,
							 zm_zone_first(*zone) == extent &&
								 end_of_zone(run, *zone) <= limit);
		if (fate.skip)
			return fate;
		run->entered[level] = zone->index;
	}
	return (ZmFate){false};
}

/* Take some extents from the shared cursor.  Returns false if none is left. */
static bool
claim_extents(ZmRun *run, ZmShared *shared)
{
	uint32 nextents = run->reader->nextents;
	uint32 piece = pg_prevpower2_32(
		Max(Min(nextents / MIN_PIECES, ZM_FANOUT), 1));
	uint32 first = pg_atomic_read_u32(&shared->next_extent);

	while (first < nextents)
	{
		ZmZone zone;
		ZmFate fate = judge_around(run, first, nextents, &zone);
		uint32 end = fate.skip ? end_of_zone(run, zone) :
								 Min((first / piece + 1) * piece, nextents);

		/* On failure this tells where the cursor is now. */
		if (!pg_atomic_compare_exchange_u32(&shared->next_extent, &first, end))
			continue;
		if (!fate.skip)
		{
			run->next = first;
			run->limit = end;
			return true;
		}
		zm_walk_skip(run, zone, fate, first, end);
		first = end;
	}
	return false;
}

/* The next extent to read from run->next on, or ZM_NO_EXTENT */
uint32
zm_walk_forward(ZmRun *run)
{
	ZmShared *shared = zm_shared_work(run->scan);

	while (run->next < run->limit ||
		   (shared != NULL && claim_extents(run, shared)))
	{
		uint32 first = run->next;
		ZmZone zone;
		ZmFate fate = judge_around(run, first, run->limit, &zone);

		if (!fate.skip)
			return run->next++;
		run->next = Min(end_of_zone(run, zone), run->limit);
		zm_walk_skip(run, zone, fate, first, run->next);
	}
	return ZM_NO_EXTENT;
}

/* The last extent to read before "end", or ZM_NO_EXTENT */
uint32
zm_walk_backward(ZmRun *run, uint32 end)
{
	while (end > 0)
	{
		ZmZone zone;
		ZmFate fate = judge_around(run, end - 1, 0, &zone);

		if (!fate.skip)
			return end - 1;
		zm_walk_skip(run, zone, fate, zm_zone_first(zone), end);
		end = zm_zone_first(zone);
	}
	return ZM_NO_EXTENT;
}
