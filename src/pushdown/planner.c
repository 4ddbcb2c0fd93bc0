/*
 * planner.c
 *	  The planner hooks above the scan, and what they have in common.
 */
#include "postgres.h"

#include "optimizer/paths.h"
#include "optimizer/planner.h"

#include "pushdown/planner.h"
#include "scan/settings.h"

static set_join_pathlist_hook_type previous_join_hook;
static create_upper_paths_hook_type previous_upper_hook;

/*
 * A column of "rel" or of one of its ancestors, as an attnum of "rel", or zero
 */
static AttrNumber
attnum_in(PlannerInfo *root, Index relid, const Var *column)
{
	AppendRelInfo *link = root->append_rel_array ?
							  root->append_rel_array[relid] :
							  NULL;
	AttrNumber attnum;
	Var *translated;

	if (relid == (Index) column->varno)
		return column->varattno;
	attnum = link != NULL ? attnum_in(root, link->parent_relid, column) : 0;
	if (attnum <= 0)
		return 0;
	translated = list_nth(link->translated_vars, attnum - 1);
	return translated != NULL && IsA(translated, Var) ? translated->varattno :
														0;
}

static void
add_scan(ZmFeed *feed, ZmScanEstimate *scan, const Var *column)
{
	AttrNumber attnum = attnum_in(scan->root, scan->rel->relid, column);

	if (attnum <= 0 || scan->quals.has_side_effects)
	{
		feed->only_scans = false;
		return;
	}
	feed->nscans++;
	feed->read_cost += scan->read_cost;
	feed->extents += scan->nextents * scan->share;
	feed->rows += scan->rel->rows;
	if (feed->largest == NULL || scan->nextents > feed->largest->nextents)
	{
		feed->largest = scan;
		feed->attnum = attnum;
	}
}

/*
 * A cheap likeness of what trace.c will find in the finished plan.  It stops at
 * a Gather, so that the serial path gets the credit for what is skipped.
 */
static void
follow(ZmFeed *feed, Path *path, const Var *column)
{
	ListCell *cell;

	if (zm_path_estimate(path) != NULL)
		add_scan(feed, zm_path_estimate(path), column);
	else if (IsA(path, ProjectionPath))
		follow(feed, ((ProjectionPath *) path)->subpath, column);
	else if (IsA(path, AppendPath))
	{
		foreach(cell, ((AppendPath *) path)->subpaths)
			follow(feed, lfirst(cell), column);
	}
	else if ((IsA(path, HashPath) || IsA(path, NestPath)) &&
			 ((JoinPath *) path)->jointype != JOIN_RIGHT &&
			 ((JoinPath *) path)->jointype != JOIN_FULL)
		follow(feed, ((JoinPath *) path)->outerjoinpath, column);
	else if (path->pathtype != T_SeqScan || !zm_is_tiny_partition(path->parent))
		feed->only_scans = false;
}

ZmFeed
zm_feed_of(Path *path, const Var *column)
{
	ZmFeed feed = {.only_scans = true};

	follow(&feed, path, column);
	return feed;
}

static void
add_join_paths(PlannerInfo *root, RelOptInfo *joinrel, RelOptInfo *outerrel,
			   RelOptInfo *innerrel, JoinType jointype,
			   JoinPathExtraData *extra)
{
	if (previous_join_hook != NULL)
		previous_join_hook(root, joinrel, outerrel, innerrel, jointype, extra);
	if (zm_enable_scan && zm_join_filter != ZM_JOIN_FILTER_OFF)
		zm_add_join_paths(root, joinrel, outerrel, innerrel, jointype, extra);
}

static void
add_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
				RelOptInfo *output, void *extra)
{
	if (previous_upper_hook != NULL)
		previous_upper_hook(root, stage, input, output, extra);
	if (!zm_enable_scan || input == NULL)
		return;

	if (stage == UPPERREL_ORDERED && zm_enable_topn && !IS_UPPER_REL(input))
		zm_add_topn_path(root, input, output);
	else if (stage == UPPERREL_GROUP_AGG)
		zm_add_aggregate_paths(root, input, output, extra);
}

void
zm_planner_init(void)
{
	previous_join_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = add_join_paths;
	previous_upper_hook = create_upper_paths_hook;
	create_upper_paths_hook = add_upper_paths;
}
