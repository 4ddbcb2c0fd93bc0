/*
 * seal.h
 *	  Making entries: for an extent from its tuples, for a zone from its parts.
 */
#ifndef ZM_SEAL_H
#define ZM_SEAL_H

#include "map/columns.h"

typedef enum ZmSealMode
{
	ZM_SEAL_IF_FULL, /* by a writer, unless another seems to be filling it */
	ZM_SEAL_ANYWAY,	 /* by a writer */
	ZM_SEAL_EXACT	 /* by maintenance, which also pays for counts and sums */
} ZmSealMode;

typedef struct ZmSealer
{
	Relation rel;
	const ZmColumns *columns;
	uint32 extent_blocks;
	ZmSealMode mode;
	TransactionId horizon;		   /* for ZM_SEAL_EXACT */
	BufferAccessStrategy strategy; /* or NULL */
} ZmSealer;

extern void zm_seal_extent(const ZmSealer *sealer, uint32 index);
extern void zm_seal_zone(const ZmSealer *sealer, ZmZone zone);

#endif
