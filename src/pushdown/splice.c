/*
 * splice.c
 *	  Adding join filters and top-N cutoffs to a plan as it starts.
 *
 * planner_hook would miss a connection's first query, during which the library
 * can be loaded.  Each parallel worker repeats the splice on its part of the
 * plan, and must arrive at the same nodes as its leader.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"

#include "pushdown/join.h"
#include "pushdown/splice.h"
#include "pushdown/topn.h"
#include "scan/scan.h"

typedef struct Splicer
{
	List *subplans;
	bool runs_once; /* the node in hand is never rescanned */
	bool hidden;	/* WHERE CURRENT OF cannot see it; see search_plan_tree() */
	int last_label;
} Splicer;

static ExecutorStart_hook_type previous_hook;

static bool splice_child(PlanState *node, void *context);

static void
splice_node(PlanState *node, Splicer *splicer)
{
	bool runs_once = splicer->runs_once;
	bool hidden = splicer->hidden;

	splicer->hidden |= IsA(node, HashJoinState) || IsA(node, NestLoopState) ||
					   IsA(node, MergeJoinState) || IsA(node, AggState) ||
					   IsA(node, SortState) || IsA(node, GatherState);
	if (zm_as_scan(node) != NULL)
		zm_as_scan(node)->hidden = hidden;
	else if (IsA(node, HashJoinState))
		zm_join_add_filters((HashJoinState *) node,
							runs_once,
							&splicer->last_label);
	else if (IsA(node, SortState))
		zm_sort_add_cutoff((SortState *) node);

	if (IsA(node, NestLoopState))
	{
		splice_node(outerPlanState(node), splicer);
		splicer->runs_once = false;
		splice_node(innerPlanState(node), splicer);
	}
	else
	{
		/* A worker cannot know how often its Gather runs. */
		if (IsA(node, GatherState) || IsA(node, GatherMergeState) ||
			IsA(node, RecursiveUnionState) || IsA(node, ForeignScanState) ||
			(IsA(node, CustomScanState) &&
			 ((CustomScanState *) node)->custom_ps != NIL))
			splicer->runs_once = false;
		planstate_tree_walker(node, splice_child, splicer);
	}
	splicer->runs_once = runs_once;
	splicer->hidden = hidden;
}

/* A subplan can hang from several nodes, so those are visited apart. */
static bool
splice_child(PlanState *node, void *context)
{
	Splicer *splicer = context;

	if (!IsA(node, SeqScanState) && !list_member_ptr(splicer->subplans, node))
		splice_node(node, splicer);
	return false;
}

static void
splice_query(QueryDesc *query, int eflags)
{
	MemoryContext caller = MemoryContextSwitchTo(query->estate->es_query_cxt);
	Splicer splicer = {.subplans = query->estate->es_subplanstates,
					   .hidden = IsParallelWorker(),
					   .runs_once = !IsParallelWorker() &&
									!(eflags &
									  (EXEC_FLAG_REWIND | EXEC_FLAG_BACKWARD))};
	ListCell *cell;

	splice_node(query->planstate, &splicer);
	splicer.runs_once = false;
	foreach(cell, splicer.subplans)
	{
		if (lfirst(cell) != NULL)
			splice_node(lfirst(cell), &splicer);
	}
	MemoryContextSwitchTo(caller);
}

static void
start_executor(QueryDesc *query, int eflags)
{
	uint64 scans_before = zm_scans_begun;

	if (previous_hook != NULL)
		previous_hook(query, eflags);
	else
		standard_ExecutorStart(query, eflags);

	if (zm_scans_begun != scans_before)
		splice_query(query, eflags);
}

void
zm_splice_init(void)
{
	previous_hook = ExecutorStart_hook;
	ExecutorStart_hook = start_executor;
}
