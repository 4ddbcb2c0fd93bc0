/*
 * parallel.h
 *	  What the processes of a parallel plan share about one ZoneScan.
 */
#ifndef ZM_PARALLEL_H
#define ZM_PARALLEL_H

#include "port/atomics.h"
#include "storage/spin.h"
#include "utils/dsa.h"

#include "scan/scan.h"

/* Zones two levels below the top, which a ranked walk claims one by one */
#define ZM_SHARED_ZONES (ZM_FANOUT * ZM_FANOUT)

typedef enum ZmWalkKind
{
	ZM_WALK_UNDECIDED,
	ZM_WALK_FORWARD,
	ZM_WALK_RANKED
} ZmWalkKind;

typedef struct ZmSharedProbe
{
	ZmProbeSpec spec;
	ZmProbeStats stats;
	dsa_pointer set; /* a copy, if the join is beyond the Gather */
} ZmSharedProbe;

typedef struct ZmShared
{
	BlockNumber nblocks;
	uint32 extent_blocks;
	pg_atomic_uint32 walk; /* a ZmWalkKind */
	pg_atomic_uint32 next_extent;
	pg_atomic_uint32 claimed[ZM_SHARED_ZONES / 32];

	ZmScanState *leader; /* an address in the leader's memory */
	slock_t mutex;		 /* guards the workers' statistics */
	ZmScanStats stats;
	int nprobes;
	ZmSharedProbe probes[FLEXIBLE_ARRAY_MEMBER];
} ZmShared;

extern void zm_parallel_prepare(ZmScanState *scan);
extern Size zm_parallel_estimate(CustomScanState *node,
								 ParallelContext *context);
extern void zm_parallel_initialize(CustomScanState *node,
								   ParallelContext *context, void *memory);
extern void zm_parallel_reinitialize(CustomScanState *node,
									 ParallelContext *context, void *memory);
extern void zm_parallel_attach(CustomScanState *node, shm_toc *toc,
							   void *memory);
extern void zm_parallel_shutdown(CustomScanState *node);

/* The shared state, if this process is to read only a part of the table */
static inline ZmShared *
zm_shared_work(const ZmScanState *scan)
{
	return scan->options & ZM_SCAN_PARTIAL ? scan->shared : NULL;
}

#endif
