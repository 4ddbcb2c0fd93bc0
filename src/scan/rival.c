/*
 * rival.c
 *	  Comparing a ZoneScan with the index paths that it competes with.
 *
 * Core charges an index path for reading the disk at random, and a Seq Scan for
 * so much work on each row that the two come out about right on a cached table.
 * A ZoneScan is charged for little but its pages, so it would displace index
 * plans that are several times faster there.  We therefore work out what those
 * would cost with their pages cached, and give way if that is less.
 */
#include "postgres.h"

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/spccache.h"

#include "scan/rival.h"

/* Fetching a row through an index, in units of cpu_tuple_cost */
#define FETCH_COST 10

/* What one run of a path would cost with its pages cached */
static Cost
cached_cost(PlannerInfo *root, Path *path)
{
	double random_cost;
	double page_cost;
	double rows = path->rows;
	Cost cost = 0;
	ListCell *cell;

	get_tablespace_page_costs(path->parent->reltablespace,
							  &random_cost,
							  &page_cost);
	switch (nodeTag(path))
	{
		case T_ProjectionPath:
			return cached_cost(root, ((ProjectionPath *) path)->subpath);
		case T_AppendPath:
			foreach(cell, ((AppendPath *) path)->subpaths)
				cost += cached_cost(root, lfirst(cell));
			return cost;
		case T_BitmapHeapPath:
			cost = page_cost *
				   compute_bitmap_pages(root,
										path->parent,
										((BitmapHeapPath *) path)->bitmapqual,
										1,
										NULL,
										&rows);
			break;
		case T_IndexPath:
			cost = path->total_cost;
			if (random_cost > page_cost)
				cost *= page_cost / random_cost;
			rows = Max(rows,
					   ((IndexPath *) path)->indexselectivity *
						   path->parent->tuples);
			break;
		default:
			return path->total_cost;
	}
	return cost + rows * FETCH_COST * cpu_tuple_cost;
}

/*
 * Look for a path that needs no more than "outer" and has a cached cost under
 * "limit".  Returns by what factor core overcharges it, or zero if there is none.
 */
double
zm_markup_of_rival(PlannerInfo *root, RelOptInfo *rel, Relids outer, Cost limit)
{
	ListCell *cell;

	foreach(cell, rel->pathlist)
	{
		Path *path = lfirst(cell);
		Cost cached;

		if (path->pathtype == T_SeqScan || path->pathtype == T_CustomScan ||
			!bms_is_subset(PATH_REQ_OUTER(path), outer))
			continue;
		cached = cached_cost(root, path);
		if (cached < limit)
			return Max(path->total_cost / Max(cached, 1), 1);
	}
	return 0;
}

/*
 * Would a join filter on "rel" displace a faster nested loop, which looks up
 * each row of "keys" in it?  The costs are those of probing a hash table.
 */
bool
zm_yields_to_lookups(PlannerInfo *root, RelOptInfo *rel, RelOptInfo *keys,
					 Cost unfiltered, Cost filtered)
{
	ListCell *cell;

	foreach(cell, rel->cheapest_parameterized_paths)
	{
		Path *path = lfirst(cell);

		if (path->param_info != NULL &&
			bms_is_subset(PATH_REQ_OUTER(path), keys->relids) &&
			keys->rows * path->total_cost < unfiltered &&
			keys->rows * cached_cost(root, path) < filtered)
			return true;
	}
	return false;
}
