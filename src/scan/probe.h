/*
 * probe.h
 *	  A join filter, at the scan's end.
 */
#ifndef ZM_PROBE_H
#define ZM_PROBE_H

#include "nodes/pg_list.h"

#include "filter/keyset.h"

typedef struct ZmProbeStats
{
	uint64 extents_removed;
	uint64 rows_removed;
	uint64 pauses;

	/* of the last filter used; "size" is zero if there has been none */
	ZmKeySetKind kind;
	Size size;
	uint64 nkeys;
} ZmProbeStats;

/* What a worker needs to know to apply the same filter */
typedef struct ZmProbeSpec
{
	int join; /* the join's plan_node_id */
	int key;  /* position among its hash keys */
	AttrNumber attnum;
	ZmEncoding encoding;
	Oid hash; /* function, if there is no encoding */
	Oid collation;
	bool semi;
	bool beyond_gather; /* the join runs only in the leader */
} ZmProbeSpec;

/* Returns the filter, or NULL if the join has not built it yet. */
typedef const ZmKeySet *(*ZmFetchKeySet)(void *producer);

typedef struct ZmProbe
{
	ZmProbeSpec spec;
	int label; /* ties it to its producer in EXPLAIN */
	ZmKeySource source;
	ZmFetchKeySet fetch;
	void *producer;
	const ZmKeySet *set; /* valid until the scan is next started */
	bool relied_on;		 /* while it decides the join, it must not pause */
	ZmProbeStats stats;

	/* how it has been doing */
	uint32 tested;
	uint32 passed;
	float pass_rate;
	uint32 pause;		/* pages yet to let through */
	uint32 pause_level; /* the next pause is 2 to this power longer */
} ZmProbe;

extern ZmProbe *zm_probe_create(ZmProbeSpec spec, ZmFetchKeySet fetch,
								void *producer);
extern void zm_probes_reset(List *probes);
extern bool zm_probes_refresh(List *probes);
extern int zm_probes_select(List *probes, bool adaptive, ZmBatch *batch,
							ZmRow *rows, int n);
extern void zm_probe_stats_add(ZmProbeStats *total, const ZmProbeStats *part);

/* Does a row that passes get through a join on this key exactly once? */
static inline bool
zm_probe_decides_join(const ZmProbe *probe)
{
	return probe->set != NULL && probe->set->kind == ZM_KEYSET_BITMAP &&
		   zm_encoding_is_integer(probe->spec.encoding) &&
		   (probe->spec.semi || probe->set->distinct);
}

#endif
