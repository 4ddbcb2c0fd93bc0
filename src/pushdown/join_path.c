/*
 * join_path.c
 *	  Costing a hash join whose probe scan will be filtered.
 *
 * The path is an ordinary HashPath with its row estimate untouched, less the
 * cost that the filter will save.  The filter itself is added when the plan
 * starts, whichever hash join was chosen.
 */
#include "postgres.h"

#include "access/transam.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "filter/subject.h"
#include "pushdown/join.h"
#include "pushdown/planner.h"
#include "scan/settings.h"

/* A filter that keeps more than this saves too little to count. */
#define MAX_KEPT 0.7

/* Testing one row against the filter, in units of cpu_operator_cost */
#define TEST_COST 0.1

typedef struct Candidate
{
	PlannerInfo *root;
	RelOptInfo *rel;
	RelOptInfo *outer;
	RelOptInfo *inner;
	JoinType type;
	JoinPathExtraData *extra;
	List *clauses; /* that can be hashed */
	List *columns; /* their probe-side keys that are plain columns */
} Candidate;

static void
find_hash_clauses(Candidate *join)
{
	ListCell *cell;

	foreach(cell, join->extra->restrictlist)
	{
		RestrictInfo *clause = lfirst(cell);
		OpExpr *op = (OpExpr *) clause->clause;
		bool outer_is_left;
		Var *column;

		if (!clause->can_join || !OidIsValid(clause->hashjoinoperator) ||
			(IS_OUTER_JOIN(join->type) &&
			 RINFO_IS_PUSHED_DOWN(clause, join->rel->relids)))
			continue;

		outer_is_left = bms_is_subset(clause->left_relids, join->outer->relids);
		if (!bms_is_subset(clause->left_relids,
						   (outer_is_left ? join->outer : join->inner)->relids) ||
			!bms_is_subset(clause->right_relids,
						   (outer_is_left ? join->inner : join->outer)->relids) ||
			(!outer_is_left && !OidIsValid(get_commutator(op->opno))))
			continue;

		join->clauses = lappend(join->clauses, clause);
		column = zm_column_under_casts(list_nth(op->args, !outer_is_left));
		if (column != NULL && op->opno < FirstGenbkiObjectId)
			join->columns = lappend(join->columns, column);
	}
}

/* The share of probe rows that a filter on this column lets through */
static double
share_kept(const Candidate *join, Var *column)
{
	if (list_length(join->clauses) == 1 &&
		(join->type == JOIN_INNER || join->type == JOIN_SEMI))
		return Min(join->rel->rows / join->outer->rows, 1);
	return Min(join->inner->rows / estimate_num_groups(join->root,
													   list_make1(column),
													   join->outer->rows,
													   NULL,
													   NULL),
			   1);
}

/* The share of the probe side's run cost that is left, with one filter on it */
static double
share_of_cost_left(const Candidate *join, Path *outer, const ZmFeed *feed,
				   double kept)
{
	Cost run = outer->total_cost - outer->startup_cost;
	Cost reading = Min(feed->read_cost, run);
	double read = 1;

	if (zm_enable_join_minmax)
	{
		double spread = zm_scan_spread(feed->largest, feed->attnum);
		double per_key = spread < 0.5 ? spread * feed->largest->nextents :
										feed->extents;

		read = Min(kept + join->inner->rows * per_key / Max(feed->extents, 1),
				   1);
	}
	return Min(read * (reading + feed->rows * TEST_COST * cpu_operator_cost) +
				   kept * (run - reading),
			   run) /
		   Max(run, 1e-9);
}

static Path *
filtered_path(const Candidate *join, Path *outer, Path *inner,
			  bool parallel_hash, double kept, double left)
{
	JoinCostWorkspace workspace;
	Path *path;
	Cost fetching = outer->total_cost - outer->startup_cost;
	Cost output;
	Cost probing;

	initial_cost_hashjoin(join->root,
						  &workspace,
						  join->type,
						  join->clauses,
						  outer,
						  inner,
						  join->extra,
						  parallel_hash);
	path = (Path *) create_hashjoin_path(join->root,
										 join->rel,
										 join->type,
										 &workspace,
										 join->extra,
										 outer,
										 inner,
										 parallel_hash,
										 join->extra->restrictlist,
										 NULL,
										 join->clauses);

	/*
	 * What the join spends on a probe row, it spends only on those that
	 * arrive.
	 */
	output = path->rows * cpu_tuple_cost;
	probing = Max(path->total_cost - path->startup_cost - fetching - output, 0);
	path->total_cost -= (1 - left) * fetching + (1 - kept) * probing;
	return path;
}

/* Offered only if the serial join, at this cost, leaves enough for workers */
static void
add_partial_paths(const Candidate *join, Var *column, double kept, double left,
				  Cost serial)
{
	Path *outer = linitial(join->outer->partial_pathlist);
	Path *inner = get_cheapest_parallel_safe_total_inner(join->inner->pathlist);

	if (zm_feed_of(outer, column).largest == NULL ||
		zm_parallel_gain(serial, outer->parallel_workers, 1) <= 0)
		return;
	if (inner != NULL)
		add_partial_path(join->rel,
						 filtered_path(join, outer, inner, false, kept, left));
	if (enable_parallel_hash && join->inner->partial_pathlist != NIL)
		add_partial_path(join->rel,
						 filtered_path(join,
									   outer,
									   linitial(join->inner->partial_pathlist),
									   true,
									   kept,
									   left));
}

/* Returns false if the probe path does not get this column from a ZoneScan. */
static bool
add_paths_for(const Candidate *join, Path *outer, Var *column)
{
	ZmFeed feed = zm_feed_of(outer, column);
	Path *path;
	Cost serial;
	double kept;
	double left;

	if (feed.largest == NULL || outer->param_info != NULL)
		return false;
	kept = share_kept(join, column);
	if (kept > MAX_KEPT)
		return true;

	left = share_of_cost_left(join, outer, &feed, kept);
	path = filtered_path(join,
						 outer,
						 join->inner->cheapest_total_path,
						 false,
						 kept,
						 left);
	serial = path->total_cost;
	add_path(join->rel, path);

	/* Parallel right joins differ by version; they keep core's cost. */
	if (join->rel->consider_parallel && join->outer->partial_pathlist != NIL &&
		(join->type == JOIN_INNER || join->type == JOIN_SEMI))
		add_partial_paths(join, column, kept, left, serial);
	return true;
}

void
zm_add_join_paths(PlannerInfo *root, RelOptInfo *joinrel, RelOptInfo *outerrel,
				  RelOptInfo *innerrel, JoinType jointype,
				  JoinPathExtraData *extra)
{
	Candidate join = {root, joinrel, outerrel, innerrel, jointype, extra};
	ListCell *column;
	ListCell *cell;

	if (!enable_hashjoin || !zm_join_drops_unmatched(jointype) ||
		!bms_is_empty(joinrel->lateral_relids) ||
		innerrel->cheapest_total_path->param_info != NULL)
		return;

	find_hash_clauses(&join);
	foreach(column, join.columns)
	{
		/* The list is in order of cost. */
		foreach(cell, outerrel->pathlist)
		{
			if (add_paths_for(&join, lfirst(cell), lfirst(column)))
				break;
		}
	}
}
