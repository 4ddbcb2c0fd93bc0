/*
 * topn_path.c
 *	  Costing a bounded Sort whose scans will go best first.
 *
 * Without this the planner would expect the whole table to be read, and would
 * spend more on parallel workers and JIT than the query takes.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/tlist.h"

#include "filter/subject.h"
#include "pushdown/planner.h"
#include "pushdown/topn.h"

/* For a LIMIT that is a parameter */
#define DEFAULT_LIMIT 100

/* The share of a scan's extents that hold its "wanted" best rows by a column */
double
zm_best_first_share(ZmScanEstimate *scan, AttrNumber attnum, double wanted)
{
	double extents = Max(scan->nextents * scan->share, 1);
	double share_of_rows = wanted / Max(scan->rel->rows, 1);
	double scattered;

	/* An unknown operand may match too few rows to end the scan early. */
	if (scan->has_rival && scan->quals.deferred != NIL)
		return 1;

	/* Each of the rows that rank as well, wanted or not, may add an extent. */
	scattered = Min(zm_scan_spread(scan, attnum) * extents,
					share_of_rows * scan->rows_tested);
	return Min(share_of_rows + (scattered + 1) / extents, 1);
}

/*
 * Partitions come in the order of their bounds, and in a table that is ordered
 * by time the last ones give a descending sort its cutoff soonest.
 */
static Path *
reverse_append(PlannerInfo *root, Path *path)
{
	AppendPath *reversed;
	ListCell *cell;

	if (IsA(path, ProjectionPath))
		return (Path *)
			create_projection_path(root,
								   path->parent,
								   reverse_append(root,
												  ((ProjectionPath *) path)
													  ->subpath),
								   path->pathtarget);
	if (!IsA(path, AppendPath))
		return path;

	reversed = makeNode(AppendPath);
	*reversed = *(AppendPath *) path;
	reversed->subpaths = NIL;
	foreach(cell, ((AppendPath *) path)->subpaths)
		reversed->subpaths = lcons(lfirst(cell), reversed->subpaths);
	return &reversed->path;
}

static void
add_sort_path(PlannerInfo *root, RelOptInfo *ordered, Path *input,
			  const ZmFeed *feed, bool descending)
{
	PathTarget *target = root->upper_targets[UPPERREL_ORDERED];
	double wanted = root->limit_tuples > 0 ? root->limit_tuples : DEFAULT_LIMIT;
	double lost_in_joins = Max(feed->rows / input->rows, 1);
	double share = zm_best_first_share(feed->largest,
									   feed->attnum,
									   wanted * lost_in_joins);
	Path *sort = (Path *) create_sort_path(root,
										   ordered,
										   descending ?
											   reverse_append(root, input) :
											   input,
										   root->sort_pathkeys,
										   root->limit_tuples);

	/* Both reading and sorting shrink, and so does the output. */
	sort->startup_cost = input->startup_cost +
						 share * (sort->startup_cost - input->startup_cost);
	sort->total_cost = sort->startup_cost +
					   share * sort->rows * cpu_operator_cost;
	if (!equal(sort->pathtarget->exprs, target->exprs))
		sort = apply_projection_to_path(root, ordered, sort, target);
	add_path(ordered, sort);
}

void
zm_add_topn_path(PlannerInfo *root, RelOptInfo *input, RelOptInfo *ordered)
{
	Query *query = root->parse;
	SortGroupClause *first = linitial(query->sortClause);
	Node *key = get_sortgroupclause_expr(first, root->processed_tlist);
	Var *column = zm_column_under_casts((Expr *) key);
	ZmCutoff cutoff;
	ListCell *cell;

	if (!zm_is_top_n_query(query) || root->sort_pathkeys == NIL ||
		column == NULL || !zm_top_n_fits_in_memory(root->limit_tuples))
		return;

	foreach(cell, input->pathlist)
	{
		Path *path = lfirst(cell);
		ZmFeed feed = zm_feed_of(path, column);

		if (feed.largest == NULL || !feed.only_scans ||
			path->param_info != NULL)
			continue;
		if (zm_cutoff_for_order(first->sortop, exprCollation(key), &cutoff))
			add_sort_path(root, ordered, path, &feed, cutoff.descending);
		return;
	}
}
