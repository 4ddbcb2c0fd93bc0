/*
 * topn.c
 *	  ZoneTopN: a bounded Sort's Nth best key, sent to the scans below it.
 *
 * A tap under the Sort keeps the N best values of the first sort key.  Once it
 * has N, a row that is worse than all of them cannot be in the result.  The
 * Sort still makes the order.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "lib/binaryheap.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/memutils.h"

#include "filter/compare.h"
#include "pushdown/tap.h"
#include "pushdown/topn.h"
#include "pushdown/trace.h"

#define NODE_NAME "ZoneTopN"

typedef struct SortTap
{
	CustomScanState css;
	SortState *sort;
	AttrNumber position; /* of the first key in the Sort's input */
	ZmCutoff cutoff;
	bool started;
	bool active;	  /* the Sort is bounded this time, and N fits in memory */
	binaryheap *best; /* of pointers into "ranks", the worst first */
	ZmRank *ranks;
} SortTap;

/* Fill in the encoding and direction.  Returns false if keys sort otherwise. */
bool
zm_cutoff_for_order(Oid sort_operator, Oid collation, ZmCutoff *cutoff)
{
	ZmOperator op;

	if (!zm_operator_lookup(sort_operator, collation, false, &op))
		return false;
	*cutoff = (ZmCutoff){.encoding = zm_type_lookup(op.left)->encoding,
						 .descending = op.strategy == BTGreaterStrategyNumber,
						 .nulls = ZM_TIER_NOTHING,
						 .rank = {ZM_TIER_NOTHING}};
	return op.bytewise ||
		   zm_type_keys_match_order(zm_type_lookup(op.left), collation);
}

static int
compare_ranks(Datum a, Datum b, void *cutoff)
{
	return zm_rank_compare(cutoff,
						   (ZmRank *) DatumGetPointer(a),
						   (ZmRank *) DatumGetPointer(b));
}

bool
zm_top_n_fits_in_memory(double n)
{
	return n * (sizeof(ZmRank) + sizeof(Datum)) <=
		   (double) Min((Size) work_mem * 1024, MaxAllocSize);
}

/* Limit sets the bound just before it runs the Sort. */
static void
start_tap(SortTap *tap)
{
	int64 bound = tap->sort->bound;

	if (tap->best != NULL)
	{
		binaryheap_free(tap->best);
		pfree(tap->ranks);
		tap->best = NULL;
	}
	tap->started = true;
	tap->cutoff.rank.tier = ZM_TIER_NOTHING;
	tap->active = tap->sort->bounded && bound > 0 &&
				  zm_top_n_fits_in_memory((double) bound);
	if (tap->active)
	{
		MemoryContext caller = MemoryContextSwitchTo(
			tap->css.ss.ps.state->es_query_cxt);

		tap->best = binaryheap_allocate((int) bound,
										compare_ranks,
										&tap->cutoff);
		tap->ranks = palloc(bound * sizeof(ZmRank));
		MemoryContextSwitchTo(caller);
	}
}

static void
note_rank(SortTap *tap, const ZmRank *rank)
{
	binaryheap *best = tap->best;

	if (best->bh_size < best->bh_space)
	{
		tap->ranks[best->bh_size] = *rank;
		binaryheap_add(best, PointerGetDatum(&tap->ranks[best->bh_size]));
	}
	else if (zm_rank_compare(&tap->cutoff, rank, &tap->cutoff.rank) < 0)
	{
		*(ZmRank *) DatumGetPointer(binaryheap_first(best)) = *rank;
		binaryheap_replace_first(best, binaryheap_first(best));
	}
	else
		return;

	if (best->bh_size == best->bh_space)
		tap->cutoff.rank = *(ZmRank *) DatumGetPointer(binaryheap_first(best));
}

static TupleTableSlot *
exec_tap(CustomScanState *node)
{
	SortTap *tap = (SortTap *) node;
	TupleTableSlot *slot;

	if (!tap->started)
		start_tap(tap);
	slot = ExecProcNode(outerPlanState(node));

	if (tap->active && !TupIsNull(slot))
	{
		ExprContext *econtext = node->ss.ps.ps_ExprContext;
		ZmValue value = {0};
		Datum datum = slot_getattr(slot, tap->position, &value.isnull);
		MemoryContext caller = MemoryContextSwitchTo(
			econtext->ecxt_per_tuple_memory);
		ZmRank rank;

		if (!value.isnull)
			value = zm_value_of_datum(tap->cutoff.encoding, datum);
		zm_rank_of_value(&tap->cutoff, &value, &rank);
		MemoryContextSwitchTo(caller);
		ResetExprContext(econtext);
		note_rank(tap, &rank);
	}
	return slot;
}

static void
rescan_tap(CustomScanState *node)
{
	((SortTap *) node)->started = false;
	zm_tap_rescan(node);
}

static const CustomExecMethods exec_methods = {
	.CustomName = NODE_NAME,
	.BeginCustomScan = zm_tap_begin,
	.ExecCustomScan = exec_tap,
	.EndCustomScan = zm_tap_end,
	.ReScanCustomScan = rescan_tap,
};

static Node *
create_state(CustomScan *plan)
{
	SortTap *tap = (SortTap *) newNode(sizeof(SortTap), T_CustomScanState);

	tap->css.methods = &exec_methods;
	return (Node *) tap;
}

static const CustomScanMethods plan_methods = {
	.CustomName = NODE_NAME,
	.CreateCustomScanState = create_state,
};

/*
 * A worker cannot see the Limit above its Sort, yet must splice as its leader
 * does.  So this goes by the mark that the planner left on the scans.
 */
void
zm_sort_add_cutoff(SortState *sort)
{
	const Sort *plan = (const Sort *) sort->ss.ps.plan;
	PlanState *input = outerPlanState(sort);
	TargetEntry *key = list_nth(input->plan->targetlist,
								plan->sortColIdx[0] - 1);
	List *sources =
		zm_trace_expression(input,
							(Expr *) makeVarFromTargetEntry(OUTER_VAR, key),
							0,
							ZM_SCAN_TOPN);
	ZmCutoff cutoff;
	SortTap *tap;
	ListCell *cell;

	if (sources == NIL || !zm_cutoff_for_order(plan->sortOperators[0],
											   plan->collations[0],
											   &cutoff))
		return;

	tap = (SortTap *) zm_tap_insert(&sort->ss.ps, &plan_methods);
	tap->sort = sort;
	tap->position = plan->sortColIdx[0];
	tap->cutoff = cutoff;
	tap->cutoff.nulls = plan->nullsFirst[0] ? ZM_TIER_NULL_FIRST :
											  ZM_TIER_NULL_LAST;
	tap->cutoff.keep_ties = plan->numCols > 1;

	foreach(cell, sources)
	{
		ZmSource *source = lfirst(cell);
		ZmGoal *goal = palloc(sizeof(ZmGoal));

		*goal = (ZmGoal){source->attnum,
						 zm_type_lookup(source->type)->encoding,
						 &tap->cutoff,
						 &tap->active};
		source->scan->goals = list_make1(goal);
	}
}
