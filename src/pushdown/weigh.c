/*
 * weigh.c
 *	  ZoneWeigh: partial aggregates of rows that each stand for several.
 *
 * When a table is aggregated before a join (early_path.c), a joined row stands
 * for a count of rows that all have the same values from the build side.  This
 * node turns each such value into the partial aggregate of that many.
 *
 * Its input is its own output with a column in place of each of those
 * aggregates, and then the count.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/tlist.h"

#include "pushdown/tap.h"
#include "pushdown/totals.h"
#include "pushdown/weigh.h"

#define NODE_NAME "ZoneWeigh"

typedef struct Weigher
{
	CustomScanState css;
	List *totals;
} Weigher;

static void
begin_weigh(CustomScanState *node, EState *estate, int eflags)
{
	Weigher *weigher = (Weigher *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;
	ListCell *cell;

	outerPlanState(node) = ExecInitNode(outerPlan(plan), estate, eflags);
	foreach(cell, plan->custom_private)
		weigher->totals = lappend(weigher->totals,
								  zm_total_create(plan->custom_scan_tlist,
												  lfirst_int(cell)));
}

static TupleTableSlot *
exec_weigh(CustomScanState *node)
{
	TupleTableSlot *input = ExecProcNode(outerPlanState(node));
	TupleTableSlot *slot = ExecClearTuple(node->ss.ss_ScanTupleSlot);
	ExprContext *econtext = node->ss.ps.ps_ExprContext;
	int natts = slot->tts_tupleDescriptor->natts;
	MemoryContext caller;
	ListCell *cell;

	if (TupIsNull(input))
		return NULL;
	slot_getallattrs(input);
	memcpy(slot->tts_values, input->tts_values, natts * sizeof(Datum));
	memcpy(slot->tts_isnull, input->tts_isnull, natts * sizeof(bool));

	ResetExprContext(econtext);
	caller = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	foreach(cell, ((Weigher *) node)->totals)
	{
		const ZmTotal *total = lfirst(cell);
		int i = total->output;

		slot->tts_values[i] = zm_total_of_copies(total,
												 slot->tts_values[i],
												 DatumGetInt64(
													 input->tts_values[natts]),
												 &slot->tts_isnull[i]);
	}
	MemoryContextSwitchTo(caller);

	econtext->ecxt_scantuple = ExecStoreVirtualTuple(slot);
	return node->ss.ps.ps_ProjInfo != NULL ?
			   ExecProject(node->ss.ps.ps_ProjInfo) :
			   slot;
}

static void
end_weigh(CustomScanState *node)
{
	ExecEndNode(outerPlanState(node));
}

static const CustomExecMethods exec_methods = {
	.CustomName = NODE_NAME,
	.BeginCustomScan = begin_weigh,
	.ExecCustomScan = exec_weigh,
	.EndCustomScan = end_weigh,
	.ReScanCustomScan = zm_tap_rescan,
};

static Node *
create_state(CustomScan *plan)
{
	Weigher *weigher = (Weigher *) newNode(sizeof(Weigher), T_CustomScanState);

	weigher->css.methods = &exec_methods;
	return (Node *) weigher;
}

const CustomScanMethods zm_weigh_plan_methods = {
	.CustomName = NODE_NAME,
	.CreateCustomScanState = create_state,
};

static Plan *
plan_weigh(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist,
		   List *clauses, List *children)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->methods = &zm_weigh_plan_methods;
	plan->scan.plan.targetlist = tlist;
	plan->scan.plan.lefttree = linitial(children);
	plan->custom_scan_tlist = copyObject(tlist);
	plan->custom_private = path->custom_private;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {
	.CustomName = NODE_NAME,
	.PlanCustomPath = plan_weigh,
};

/*
 * A path that computes "target" from an input that has all of it but the
 * "weighed" aggregates, and has their columns and "count".
 */
Path *
zm_weigh_path(PlannerInfo *root, Path *input, PathTarget *target, List *weighed,
			  Aggref *count)
{
	PathTarget *needed = create_empty_pathtarget();
	CustomPath *path = makeNode(CustomPath);
	ListCell *cell;

	foreach(cell, target->exprs)
	{
		Expr *expr = lfirst(cell);

		if (list_member(weighed, expr))
		{
			expr = (Expr *) zm_total_column((Aggref *) expr);
			path->custom_private = lappend_int(path->custom_private,
											   foreach_current_index(cell));
		}
		add_column_to_pathtarget(needed, expr, 0);
	}
	add_column_to_pathtarget(needed, (Expr *) count, 0);
	input = (Path *) create_projection_path(root,
											input->parent,
											input,
											set_pathtarget_cost_width(root,
																	  needed));

	path->path = *input;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->path.pathtarget = target;
	path->path.total_cost += input->rows * cpu_tuple_cost;
	path->custom_paths = list_make1(input);
	path->methods = &path_methods;
	return &path->path;
}
