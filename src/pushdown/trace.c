/*
 * trace.c
 *	  Following a column down a running plan to the ZoneScans that supply it.
 *
 * The caller will drop rows in those scans by the column's value.  A node may
 * be crossed only if that takes from its output just the rows with those
 * values.  So Limit, WindowAgg, LockRows, ProjectSet, CTE scans, grouping
 * sets, the nullable side of a join and anything volatile stop the trace.
 *
 * Some nodes keep rows and replay them.  They may be crossed only if the values
 * to drop cannot change meanwhile.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include "filter/compare.h"
#include "pushdown/aggregate.h"
#include "pushdown/tap.h"
#include "pushdown/trace.h"

typedef struct Trace
{
	int cross;
	int scan_option; /* that a scan must have */
	bool beyond_gather;
	List **found;
} Trace;

static void trace_expression(Trace trace, PlanState *node, Expr *expr);

/* Could these tell that they are evaluated for fewer rows? */
bool
zm_may_have_side_effects(List *exprs)
{
	return contain_volatile_functions((Node *) exprs) ||
		   contain_subplans((Node *) exprs);
}

/* A nested loop's inner side runs once for each outer row, and could tell. */
static bool
runs_side_effects(PlanState *node, void *context)
{
	Node *functions = IsA(node, FunctionScanState) ?
						  (Node *) ((FunctionScan *) node->plan)->functions :
						  NULL;

	return zm_may_have_side_effects(node->plan->targetlist) ||
		   zm_may_have_side_effects(node->plan->qual) ||
		   contain_volatile_functions(functions) || IsA(node, LockRowsState) ||
		   planstate_tree_walker(node, runs_side_effects, context);
}

static void
trace_output(Trace trace, PlanState *node, AttrNumber position)
{
	Plan *plan;

	check_stack_depth();
	if (node == NULL || position <= 0 || IsA(node, SeqScanState))
		return;
	plan = node->plan;
	if (!zm_may_have_side_effects(plan->targetlist) &&
		!zm_may_have_side_effects(plan->qual))
		trace_expression(trace,
						 node,
						 list_nth_node(TargetEntry,
									   plan->targetlist,
									   position - 1)
							 ->expr);
}

static void
trace_children(Trace trace, PlanState **children, int n, const Var *var)
{
	for (int i = 0; i < n; i++)
		trace_output(trace, children[i], var->varattno);
}

static void
trace_join(Trace trace, PlanState *node, const Var *var)
{
	const Join *join = (const Join *) node->plan;
	JoinType type = join->jointype;

	if (zm_may_have_side_effects(join->joinqual))
		return;

	if (var->varno == OUTER_VAR && (type == JOIN_INNER || type == JOIN_LEFT ||
									type == JOIN_SEMI || type == JOIN_ANTI))
	{
		if (!IsA(join, NestLoop) ||
			!runs_side_effects(innerPlanState(node), NULL))
			trace_output(trace, outerPlanState(node), var->varattno);
	}
	else if (var->varno == INNER_VAR && type == JOIN_INNER &&
			 !IsA(join, MergeJoin) && trace.cross & ZM_CROSS_CACHES)
		trace_output(trace, innerPlanState(node), var->varattno);
}

/*
 * Whole groups must go or stay together.  One that is to go may be left with
 * only some of its rows, so nothing may compute on its aggregates.
 */
static bool
is_grouping_column(const Agg *agg, const Var *var)
{
	ZmOperator op;
	ListCell *cell;

	if (agg->groupingSets != NIL || agg->plan.qual != NIL)
		return false;
	foreach(cell, agg->plan.targetlist)
	{
		Expr *expr = lfirst_node(TargetEntry, cell)->expr;

		if (!IsA(expr, Var) && !IsA(expr, Aggref))
			return false;
	}

	for (int i = 0; i < agg->numCols; i++)
	{
		if (agg->grpColIdx[i] == var->varattno)
			return zm_operator_lookup(agg->grpOperators[i],
									  agg->grpCollations[i],
									  false,
									  &op) &&
				   zm_type_keys_match_equality(zm_type_lookup(op.left),
											   op.collation);
	}
	return false;
}

static void
trace_custom(Trace trace, PlanState *node, const Var *var)
{
	ZmScanState *scan = zm_as_scan(node);

	if (zm_is_tap(node))
		trace_output(trace, outerPlanState(node), var->varattno);
	else if (zm_is_aggregate(node))
	{
		/*
		 * Its groups go by their keys' bytes, and it keeps none for a rescan.
		 */
		PlanState *child = linitial(((CustomScanState *) node)->custom_ps);
		List *outputs = ((CustomScan *) node->plan)->custom_scan_tlist;

		if (!zm_may_have_side_effects(child->plan->qual))
			trace_expression(trace,
							 child,
							 list_nth_node(TargetEntry,
										   outputs,
										   var->varattno - 1)
								 ->expr);
	}
	else if (scan != NULL && scan->options & trace.scan_option &&
			 var->varattno > 0)
	{
		ZmSource *source = palloc(sizeof(ZmSource));

		*source =
			(ZmSource){scan, var->varattno, var->vartype, trace.beyond_gather};
		*trace.found = lappend(*trace.found, source);
	}
}

static void
trace_expression(Trace trace, PlanState *node, Expr *expr)
{
	const Var *var = zm_column_under_casts(expr);
	bool crosses = false;

	if (var == NULL)
		return;

	switch (nodeTag(node))
	{
		case T_CustomScanState:
			trace_custom(trace, node, var);
			break;
		case T_HashJoinState:
		case T_NestLoopState:
		case T_MergeJoinState:
			trace_join(trace, node, var);
			break;
		case T_AppendState:
			trace_children(trace,
						   ((AppendState *) node)->appendplans,
						   ((AppendState *) node)->as_nplans,
						   var);
			break;
		case T_MergeAppendState:
			trace_children(trace,
						   ((MergeAppendState *) node)->mergeplans,
						   ((MergeAppendState *) node)->ms_nplans,
						   var);
			break;
		case T_SubqueryScanState:
			trace_output(trace,
						 ((SubqueryScanState *) node)->subplan,
						 var->varattno);
			break;
		case T_ResultState:
			crosses = true;
			break;
		case T_GatherState:
		case T_GatherMergeState:
			crosses = trace.cross & ZM_CROSS_GATHER;
			trace.beyond_gather = true;
			break;
		case T_AggState:
			crosses = trace.cross & ZM_CROSS_CACHES &&
					  is_grouping_column((Agg *) node->plan, var);
			break;
		case T_SortState:
		case T_MaterialState:
		case T_MemoizeState:
		case T_HashState:
			crosses = trace.cross & ZM_CROSS_CACHES;
			break;
		default:
			break;
	}
	if (crosses && var->varno == OUTER_VAR)
		trace_output(trace, outerPlanState(node), var->varattno);
}

/*
 * The ZmSources of an expression over the output of "node", which refers to
 * that as OUTER_VAR.  Only scans that have the given option count.
 */
List *
zm_trace_expression(PlanState *node, Expr *expr, int cross, int scan_option)
{
	const Var *var = zm_column_under_casts(expr);
	List *found = NIL;

	if (var != NULL && var->varno == OUTER_VAR)
		trace_output((Trace){cross, scan_option, false, &found},
					 node,
					 var->varattno);
	return found;
}
