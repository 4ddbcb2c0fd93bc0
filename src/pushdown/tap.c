/*
 * tap.c
 *	  A node that is put under a Hash or a Sort to watch its input.
 *
 * Only the tree of PlanStates changes, never the plan, which may be cached.  A
 * tap returns its child's own slot, which is what the parent was compiled for.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/makefuncs.h"

#include "pushdown/tap.h"

/* Added to the parent's plan_node_id, to make a key for shared memory */
#define TAP_NODE_ID 0x40000000

CustomScanState *
zm_tap_insert(PlanState *parent, const CustomScanMethods *methods)
{
	PlanState *child = outerPlanState(parent);
	CustomScan *custom = makeNode(CustomScan);
	Plan *plan = &custom->scan.plan;
	PlanState *tap;
	ListCell *cell;

	custom->methods = methods;
	plan->lefttree = child->plan;
	plan->plan_node_id = TAP_NODE_ID + parent->plan->plan_node_id;
	plan->parallel_aware = parent->plan->parallel_aware;
	plan->startup_cost = child->plan->startup_cost;
	plan->total_cost = child->plan->total_cost;
	plan->plan_rows = child->plan->plan_rows;
	plan->plan_width = child->plan->plan_width;
	plan->extParam = child->plan->extParam;
	plan->allParam = child->plan->allParam;

	foreach(cell, child->plan->targetlist)
	{
		TargetEntry *entry = flatCopyTargetEntry(lfirst(cell));

		entry->expr = (Expr *) makeVarFromTargetEntry(OUTER_VAR, entry);
		plan->targetlist = lappend(plan->targetlist, entry);
	}

	tap = ExecInitNode(plan, parent->state, 0);
	outerPlanState(tap) = child;
	outerPlanState(parent) = tap;
	return (CustomScanState *) tap;
}

bool
zm_is_tap(const PlanState *node)
{
	return IsA(node, CustomScanState) &&
		   ((const CustomScanState *) node)->methods->EndCustomScan ==
			   zm_tap_end;
}

/* The child is already running, and is attached afterwards. */
void
zm_tap_begin(CustomScanState *node, EState *estate, int eflags)
{
	Assert(outerPlanState(node) == NULL);
}

void
zm_tap_rescan(CustomScanState *node)
{
	if (outerPlanState(node)->chgParam == NULL)
		ExecReScan(outerPlanState(node));
}

void
zm_tap_end(CustomScanState *node)
{
	ExecEndNode(outerPlanState(node));
}
