/*
 * planner.h
 *	  Telling the planner what join filters, top-N and aggregation will save.
 */
#ifndef ZM_PLANNER_H
#define ZM_PLANNER_H

#include "scan/path.h"

/* The ZoneScans that a path's rows come from, as seen through one column */
typedef struct ZmFeed
{
	Cost read_cost; /* totals over the scans */
	double extents;
	double rows;
	int nscans;
	bool only_scans; /* under nothing but appends, projections and joins */
	ZmScanEstimate *largest; /* or NULL if there is no scan */
	AttrNumber attnum;		 /* the column, in that one */
} ZmFeed;

extern void zm_planner_init(void);
extern ZmFeed zm_feed_of(Path *path, const Var *column);

/* join_path.c, topn_path.c and aggregate_path.c */
extern void zm_add_join_paths(PlannerInfo *root, RelOptInfo *joinrel,
							  RelOptInfo *outerrel, RelOptInfo *innerrel,
							  JoinType jointype, JoinPathExtraData *extra);
extern void zm_add_topn_path(PlannerInfo *root, RelOptInfo *input,
							 RelOptInfo *ordered);
extern void zm_add_aggregate_paths(PlannerInfo *root, RelOptInfo *input,
								   RelOptInfo *grouped,
								   GroupPathExtraData *extra);
extern double zm_best_first_share(ZmScanEstimate *scan, AttrNumber attnum,
								  double wanted);

#endif
