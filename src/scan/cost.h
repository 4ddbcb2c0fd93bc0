/*
 * cost.h
 *	  What a ZoneScan will cost, according to the map.
 */
#ifndef ZM_COST_H
#define ZM_COST_H

#include "scan/quals.h"

/* What the planner has learned about one scan of one table */
typedef struct ZmScanEstimate
{
	PlannerInfo *root;
	RelOptInfo *rel;
	ZmQuals quals;
	ZmTest *test;
	double nextents;
	double share;			/* of the extents, that the conditions leave */
	double partly_matching; /* share of those, by the deferred conditions */
	double rows_tested;		/* in all the extents left */
	double rows_passing;	/* of them, the scan's own tests */
	Cost read_cost;			/* of reading and testing, with a rival's markup */
	Cost emit_cost;			/* of what the executor does with the survivors */
	bool has_rival;			/* some path is faster than that; see rival.c */
	double *spreads;		/* by attnum; zero until asked for */
} ZmScanEstimate;

extern ZmScanEstimate *zm_scan_estimate(PlannerInfo *root, RelOptInfo *rel,
										List *join_clauses);
extern double zm_scan_spread(ZmScanEstimate *estimate, AttrNumber attnum);
extern double zm_scan_unanswered_share(const ZmScanEstimate *estimate);
extern Cost zm_parallel_gain(Cost serial, int workers, double part);
extern Cost zm_parallel_run_cost(const ZmScanEstimate *estimate, Cost serial,
								 int workers);
extern double zm_parallel_divisor(int workers);

#endif
