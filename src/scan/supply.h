/*
 * supply.h
 *	  Pinning a scan's pages, in the way that suits whether they are cached.
 */
#ifndef ZM_SUPPLY_H
#define ZM_SUPPLY_H

#include "compat/stream.h"

/* The caller fills in the first five fields, and zeroes the rest. */
typedef struct ZmSupply
{
	Relation rel;
	BufferAccessStrategy strategy;
	ZmNextBlock next_block;
	void *arg;
	bool short_lived; /* the process will not come back to these pages */

	ZmStream *stream; /* while pages have to be read */
	bool draining;	  /* the stream is being given no more blocks */
	uint32 cached;	  /* pages in a row that needed no read */
	Buffer last;
	int wrong_guesses;
	int streak; /* consecutive buffers before "last" that are still mapped */
} ZmSupply;

extern Buffer zm_supply_next(ZmSupply *supply);
extern void zm_supply_end(ZmSupply *supply);

#endif
