/*
 * aggregate_path.c
 *	  Offering ZoneAggregate to the planner.
 *
 * The path is Finalize Aggregate, over Gather if parallel, over the partial
 * aggregation of one table, which may be below hash joins.
 */
#include "postgres.h"

#include <math.h>

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planner.h"
#include "optimizer/prep.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"
#include "utils/selfuncs.h"

#include "compat/compat.h"
#include "pushdown/partial_path.h"
#include "pushdown/planner.h"
#include "scan/rival.h"

/* Planning for one table, and a gain beside which that is a small risk */
#define PLANNING_COST (25 * seq_page_cost)
#define LEAST_GAIN (20 * PLANNING_COST)

/* The grouping expressions, then each aggregate in partial form */
static PathTarget *
make_partial_target(PlannerInfo *root, PathTarget *final, Node *having)
{
	PathTarget *target = create_empty_pathtarget();
	List *others = list_make1(having);
	ListCell *cell;

	foreach(cell, final->exprs)
	{
		Index ref = get_pathtarget_sortgroupref(final,
												foreach_current_index(cell));

		if (ref != 0 &&
			get_sortgroupref_clause_noerr(ref, zm_group_clause(root)) != NULL)
			add_column_to_pathtarget(target, lfirst(cell), ref);
		else
			others = lappend(others, lfirst(cell));
	}
	add_new_columns_to_pathtarget(target,
								  pull_var_clause((Node *) others,
												  PVC_INCLUDE_AGGREGATES |
													  PVC_RECURSE_WINDOWFUNCS |
													  PVC_INCLUDE_PLACEHOLDERS));

	foreach(cell, target->exprs)
	{
		if (!IsA(lfirst(cell), Aggref))
			continue;
		lfirst(cell) = copyObject(lfirst(cell));
		mark_partial_aggref(lfirst(cell), AGGSPLIT_INITIAL_SERIAL);
	}
	return set_pathtarget_cost_width(root, target);
}

static void
add_final_path(PlannerInfo *root, RelOptInfo *grouped,
			   GroupPathExtraData *extra, Path *partial)
{
	List *clause = zm_group_clause(root);
	AggStrategy strategy = root->parse->groupClause == NIL ? AGG_PLAIN :
						   clause == NIL				   ? AGG_SORTED :
															 AGG_HASHED;
	AggClauseCosts costs = {0};
	double groups = 1;

	if (clause != NIL)
		groups = estimate_num_groups(root,
									 get_sortgrouplist_exprs(clause,
															 extra->targetList),
									 partial->parent->rows,
									 NULL,
									 NULL);
	get_agg_clause_costs(root, AGGSPLIT_FINAL_DESERIAL, &costs);
	add_path(grouped,
			 (Path *) create_agg_path(root,
									  grouped,
									  partial,
									  grouped->reltarget,
									  strategy,
									  AGGSPLIT_FINAL_DESERIAL,
									  clause,
									  (List *) extra->havingQual,
									  &costs,
									  Min(groups, partial->rows)));
}

static Path *
gather(PlannerInfo *root, Path *partial)
{
	double rows = partial->rows *
				  zm_parallel_divisor(partial->parallel_workers);

	return (Path *) create_gather_path(root,
									   partial->parent,
									   partial,
									   partial->pathtarget,
									   NULL,
									   &rows);
}

/*
 * What aggregating in the scan could save on one table, less the planning that
 * it would take.  Infinite unless the ZoneScan has lost to an index.
 */
static Cost
possible_gain(PlannerInfo *root, RelOptInfo *rel)
{
	if (zm_is_tiny_partition(rel))
		return 0;
	if (zm_offered_estimate(rel) != NULL)
		return INFINITY;
	return zm_least_rival_cost(root, rel, NULL) - PLANNING_COST;
}

static bool
is_worth_planning(PlannerInfo *root, RelOptInfo *input)
{
	Cost gain = 0;
	ListCell *cell;

	if (!planner_rt_fetch(input->relid, root)->inh)
		return possible_gain(root, input) > LEAST_GAIN;

	foreach(cell, root->append_rel_list)
	{
		RelOptInfo *child =
			root->simple_rel_array[((AppendRelInfo *) lfirst(cell))->child_relid];

		if (child != NULL)
			gain += possible_gain(root, child);
	}
	return gain > LEAST_GAIN;
}

static void
add_table_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *grouped,
				GroupPathExtraData *extra, PathTarget *target)
{
	List *leaves;
	int workers;

	if (!is_worth_planning(root, input) ||
		(leaves = zm_partial_leaves(root, input, target, NIL)) == NIL)
		return;

	add_final_path(root,
				   grouped,
				   extra,
				   zm_partial_path(root, input, leaves, target, 0));
	workers = grouped->consider_parallel ? zm_partial_workers(input, leaves) :
										   0;
	if (workers > 0)
		add_final_path(root,
					   grouped,
					   extra,
					   gather(root,
							  zm_partial_path(root,
											  input,
											  leaves,
											  target,
											  workers)));
}

static void
add_join_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *grouped,
			   GroupPathExtraData *extra, PathTarget *target)
{
	Path *path = zm_aggregate_below_joins(root, input->pathlist, target);

	if (path != NULL)
		add_final_path(root, grouped, extra, path);
	if (grouped->consider_parallel &&
		(path = zm_aggregate_below_joins(root,
										 input->partial_pathlist,
										 target)) != NULL)
		add_final_path(root, grouped, extra, gather(root, path));
}

void
zm_add_aggregate_paths(PlannerInfo *root, RelOptInfo *input,
					   RelOptInfo *grouped, GroupPathExtraData *extra)
{
	PathTarget *target;

	if (root->parse->groupingSets != NIL ||
		!grouping_is_hashable(zm_group_clause(root)) ||
		!bms_is_empty(input->lateral_relids))
		return;

	target = make_partial_target(root, grouped->reltarget, extra->havingQual);
	if (IS_SIMPLE_REL(input))
		add_table_paths(root, input, grouped, extra, target);
	else if (input->reloptkind == RELOPT_JOINREL)
		add_join_paths(root, input, grouped, extra, target);
}
