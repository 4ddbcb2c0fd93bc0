/*
 * estimate.h
 *	  How much of a table a test will read, judged from a sample of the map.
 */
#ifndef ZM_ESTIMATE_H
#define ZM_ESTIMATE_H

#include "filter/test.h"

extern double zm_estimate_share(ZmReader *reader, const ZmTest *test,
								bool exact_is_free, int paths);
extern double zm_estimate_spread(ZmReader *reader, AttrNumber attnum,
								 ZmEncoding encoding);

#endif
