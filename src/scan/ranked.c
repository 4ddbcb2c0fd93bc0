/*
 * ranked.c
 *	  Choosing the extents to read, best first.
 *
 * The frontier holds zones by the best rank that their summaries admit,
 * unknown ones first.  The best is opened up or read, until it cannot beat the
 * cutoff.  With several goals, what one has no use for is ranked again for the
 * next, so no extent is read twice.
 *
 * Parallel processes each rank the same few hundred zones, and take one by
 * setting its flag.  A cutoff that holds for one process holds for all.
 */
#include "postgres.h"

#include "lib/pairingheap.h"
#include "miscadmin.h"

#include "scan/parallel.h"
#include "scan/run.h"

typedef struct Candidate
{
	pairingheap_node node;
	ZmZone zone;
	bool rank_is_due; /* it was put first unranked, to save memory */
	ZmRank rank;
} Candidate;

typedef struct ZmFrontier
{
	pairingheap heap;
	Size size; /* of the candidates */
	int first_level;
	int ngoals_done;
	const ZmGoal *goal;
	ZmRange limits; /* that the conditions put on the goal's column */
	bool excludes_null;
	List *set_aside;
} ZmFrontier;

/*
 * The heap gives the greatest first.  Among equals, go deep and then in order.
 */
static int
compare_candidates(const pairingheap_node *a, const pairingheap_node *b,
				   void *arg)
{
	const ZmFrontier *frontier = arg;
	const Candidate *x = (const Candidate *) a;
	const Candidate *y = (const Candidate *) b;
	int order = zm_rank_compare(frontier->goal->cutoff, &y->rank, &x->rank);

	if (order != 0)
		return order;
	if (x->zone.level != y->zone.level)
		return y->zone.level - x->zone.level;
	return x->zone.index < y->zone.index ? 1 : -1;
}

static void
rank_candidate(ZmRun *run, Candidate *candidate)
{
	const ZmGoal *goal = run->frontier->goal;
	ZmSummary summary =
		zm_reader_facts(run->reader, goal->attnum, candidate->zone)->summary;

	if (run->frontier->excludes_null)
		summary.flags &= ~ZM_SUMMARY_HAS_NULL;
	zm_rank_of_summary(goal->cutoff,
					   &summary,
					   run->frontier->limits,
					   &candidate->rank);
}

/* Is the zone this process's to deal with? */
static bool
claim_zone(ZmRun *run, ZmZone zone)
{
	ZmShared *shared = zm_shared_work(run->scan);
	uint32 bit = 1U << (zone.index % 32);

	return shared == NULL || zone.level != run->frontier->first_level ||
		   !(pg_atomic_fetch_or_u32(&shared->claimed[zone.index / 32], bit) &
			 bit);
}

static void
skip_zone(ZmRun *run, ZmZone zone, ZmFate fate)
{
	uint32 first = zm_zone_first(zone);

	zm_walk_skip(run,
				 zone,
				 fate,
				 first,
				 first + zm_reader_extents_of(run->reader, zone));
}

/* A zone has no rank if the conditions on the goal's column exclude it. */
static ZmSkip
reason_to_reject(ZmRun *run, const Candidate *candidate)
{
	if (candidate->rank.tier == ZM_TIER_NOTHING &&
		zm_test_zone(run->test, run->reader, candidate->zone) == ZM_NONE)
		return ZM_SKIP_CONDITION;
	return ZM_SKIP_TOPN;
}

/*
 * Returns true if the present goal has no use for the candidate, and takes it.
 */
static bool
reject(ZmRun *run, Candidate *candidate)
{
	ZmFrontier *frontier = run->frontier;

	if (zm_cutoff_admits(frontier->goal->cutoff, &candidate->rank))
		return false;

	if (frontier->ngoals_done + 1 < list_length(run->goals))
	{
		frontier->set_aside = lappend(frontier->set_aside, candidate);
		return true;
	}
	if (claim_zone(run, candidate->zone))
		skip_zone(run,
				  candidate->zone,
				  (ZmFate){true, reason_to_reject(run, candidate)});
	frontier->size -= sizeof(Candidate);
	pfree(candidate);
	return true;
}

static void
enqueue(ZmRun *run, Candidate *candidate)
{
	rank_candidate(run, candidate);
	if (reject(run, candidate))
		return;

	/* Past work_mem, finish the zone in hand before opening another. */
	candidate->rank_is_due = run->frontier->size > work_mem * (Size) 1024;
	if (candidate->rank_is_due)
		candidate->rank.tier = ZM_TIER_UNKNOWN;
	pairingheap_add(&run->frontier->heap, &candidate->node);
}

static void
add_zones(ZmRun *run, ZmZone zone, int count)
{
	for (; count > 0 && zm_reader_extents_of(run->reader, zone) > 0;
		 count--, zone.index++)
	{
		Candidate *candidate = palloc(sizeof(Candidate));

		candidate->zone = zone;
		run->frontier->size += sizeof(Candidate);
		enqueue(run, candidate);
	}
}

static void
begin_goal(ZmRun *run, int position)
{
	ZmFrontier *frontier = run->frontier;
	List *waiting = frontier->set_aside;
	ListCell *cell;

	frontier->ngoals_done = position;
	frontier->goal = list_nth(run->goals, position);
	frontier->limits = zm_test_limits(run->test, frontier->goal->attnum);
	frontier->excludes_null = zm_test_excludes_null(run->test,
													frontier->goal->attnum);
	frontier->set_aside = NIL;
	foreach(cell, waiting)
		enqueue(run, lfirst(cell));
	list_free(waiting);
}

static void
begin_frontier(ZmRun *run)
{
	ZmFrontier *frontier = palloc0(sizeof(ZmFrontier));

	frontier->heap.ph_compare = compare_candidates;
	frontier->heap.ph_arg = frontier;
	frontier->first_level = zm_shared_work(run->scan) ?
								Max(run->top.level - 2, 0) :
								run->top.level;
	run->frontier = frontier;

	begin_goal(run, 0);
	add_zones(run, (ZmZone){frontier->first_level, 0}, ZM_SHARED_ZONES);
}

/* The next extent to read, or ZM_NO_EXTENT */
uint32
zm_walk_ranked(ZmRun *run)
{
	ZmFrontier *frontier;

	if (run->frontier == NULL)
		begin_frontier(run);
	frontier = run->frontier;

	while (!pairingheap_is_empty(&frontier->heap) || frontier->set_aside != NIL)
	{
		Candidate *best;
		ZmZone zone;
		ZmFate fate;

		CHECK_FOR_INTERRUPTS();
		if (pairingheap_is_empty(&frontier->heap))
		{
			begin_goal(run, frontier->ngoals_done + 1);
			continue;
		}

		best = (Candidate *) pairingheap_remove_first(&frontier->heap);
		if (best->rank_is_due)
			rank_candidate(run, best);
		if (reject(run, best))
			continue;
		zone = best->zone;
		frontier->size -= sizeof(Candidate);
		pfree(best);
		if (!claim_zone(run, zone))
			continue;

		fate = zm_walk_judge(run, zone, true);
		if (fate.skip)
			skip_zone(run, zone, fate);
		else if (zone.level > 0)
			add_zones(run, zm_zone_child(zone, 0), ZM_FANOUT);
		else
			return zone.index;
	}
	return ZM_NO_EXTENT;
}
