/*
 * scan.h
 *	  The ZoneScan node, as the nodes above it see it.
 */
#ifndef ZM_SCAN_H
#define ZM_SCAN_H

#include "nodes/extensible.h"

#include "filter/cutoff.h"
#include "map/reader.h"
#include "scan/probe.h"
#include "scan/stats.h"

#define ZM_SCAN_NAME "ZoneScan"

/* Options, fixed at planning time */
#define ZM_SCAN_PARTIAL 0x01	 /* parallel processes divide the table */
#define ZM_SCAN_BULK 0x02		 /* expected to read much of a large table */
#define ZM_SCAN_JOIN_FILTER 0x04 /* takes join filters */
#define ZM_SCAN_JOIN_FORCE 0x08	 /* and never switches them off */
#define ZM_SCAN_JOIN_PRUNES 0x10 /* and skips extents by them */
#define ZM_SCAN_TOPN 0x20		 /* takes a cutoff from a bounded Sort */

/* Wanted: the rows whose column beats a cutoff, which its owner keeps moving */
typedef struct ZmGoal
{
	AttrNumber attnum;
	ZmEncoding
		encoding; /* the column's, which may be narrower than the cutoff's */
	const ZmCutoff *cutoff;
	const bool *active; /* looked at as the scan starts; NULL means true */
} ZmGoal;

/* Takes the figures of zones whose rows all pass, in place of the rows */
typedef struct ZmAnswerer
{
	bool (*can_answer)(struct ZmAnswerer *self, ZmReader *reader, ZmZone zone);
	void (*answer)(struct ZmAnswerer *self, ZmReader *reader, ZmZone zone);
} ZmAnswerer;

typedef struct ZmScanState
{
	CustomScanState css;
	int options;
	bool scrollable;
	List *complete; /* conditions that only the scan tests */
	List *advisory; /* conditions that the executor tests too */

	/* Nodes above set these before the first row is fetched. */
	bool hidden; /* from WHERE CURRENT OF, which would read the scan slot */
	List *probes;
	List *goals; /* rows that serve none of them may be dropped */
	ZmAnswerer *answerer;

	struct ZmRun *run; /* from the first fetch to the last */
	ExprState *epq_qual;
	ZmScanStats stats;

	struct ZmShared *shared; /* while in a parallel plan */
	Plan *own_plan;			 /* see parallel.c */
} ZmScanState;

extern const CustomScanMethods zm_scan_plan_methods;

/* Counts the scans that this backend has begun. */
extern uint64 zm_scans_begun;

extern ZmScanState *zm_as_scan(PlanState *node);
extern int zm_scan_next_rows(ZmScanState *scan, ZmBatch **batch, ZmRow **rows,
							 BlockNumber *block);

#endif
