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

#include <math.h>

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/spccache.h"

#include "compat/compat.h"
#include "scan/rival.h"

/* Fetching a row through an index, in units of cpu_tuple_cost */
#define FETCH_COST 10

/*
 * What one run of a path would cost with its pages cached.  Infinite if it is
 * no rival.
 */
static Cost
cached_cost(PlannerInfo *root, Path *path)
{
	double random_cost;
	double page_cost;
	double rows = path->rows;
	Cost cost;

	if (zm_path_is_disabled(path))
		return INFINITY;

	get_tablespace_page_costs(path->parent->reltablespace,
							  &random_cost,
							  &page_cost);
	switch (nodeTag(path))
	{
		case T_ProjectionPath:
			return cached_cost(root, ((ProjectionPath *) path)->subpath);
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
		case T_TidPath:
			return path->total_cost;
		default:
			return INFINITY;
	}
	return cost + rows * FETCH_COST * cpu_tuple_cost;
}

/* The least cached cost among the paths that need no more than "outer" */
Cost
zm_least_rival_cost(PlannerInfo *root, RelOptInfo *rel, Relids outer)
{
	Cost least = INFINITY;
	ListCell *cell;

	foreach(cell, rel->pathlist)
	{
		Path *path = lfirst(cell);

		if (bms_is_subset(PATH_REQ_OUTER(path), outer))
			least = fmin(least, cached_cost(root, path));
	}
	return least;
}

/* The most times that nested loops would run a path */
static double
count_loops(PlannerInfo *root, Path *path)
{
	double loops = 1;
	int relid = -1;

	while ((relid = bms_next_member(PATH_REQ_OUTER(path), relid)) >= 0)
	{
		/* An outer join has no entry. */
		if (root->simple_rel_array[relid] != NULL)
			loops *= Max(root->simple_rel_array[relid]->rows, 1);
	}
	return loops;
}

/*
 * Find the first path that is faster than a ZoneScan's reading, and return the
 * factor of one or more by which core overcharges it.  Zero if there is none.
 */
double
zm_markup_of_rival(PlannerInfo *root, RelOptInfo *rel, Cost reading)
{
	ListCell *cell;

	foreach(cell, rel->pathlist)
	{
		Path *path = lfirst(cell);
		Cost cached = cached_cost(root, path);

		if ((path->param_info == NULL || enable_nestloop) &&
			count_loops(root, path) * cached < reading)
			return Max(path->total_cost / Max(cached, 1), 1);
	}
	return 0;
}
