/*
 * estimate.c
 *	  How much of a table a test will read, judged from a sample of the map.
 *
 * The walk follows a bounded number of paths from the root.  So a narrow test
 * is counted exactly, and no test costs more on a larger table than the tree's
 * extra depth.
 */
#include "postgres.h"

#include "filter/estimate.h"

/* If the samples at both ends of a zone read this share, no more are taken. */
#define NEARLY_ALL 0.85

typedef struct Sampler
{
	ZmReader *reader;
	const ZmTest *test;
	bool exact_is_free;
} Sampler;

/* The extents that a zone will cost, or -1 if that takes a look inside */
static double
judge(const Sampler *sampler, ZmZone zone)
{
	double extents = zm_reader_extents_of(sampler->reader, zone);
	ZmVerdict verdict = extents > 0 ?
							zm_test_zone(sampler->test, sampler->reader, zone) :
							ZM_NONE;

	if (verdict == ZM_NONE)
		return 0;
	if (verdict == ZM_ALL && !sampler->exact_is_free)
		return extents;
	if (verdict == ZM_ALL &&
		zm_reader_facts(sampler->reader, ZM_NO_COLUMN, zone)->exact)
		return 0;
	return zone.level == 0 ? 1 : -1;
}

static double
look_inside(const Sampler *sampler, ZmZone zone, int paths)
{
	ZmZone undecided[ZM_FANOUT];
	int nundecided = 0;
	double decided = 0;
	double total = 0;
	double sampled = 0;
	double found = 0;
	int nsamples;

	for (int i = 0; i < ZM_FANOUT; i++)
	{
		ZmZone child = zm_zone_child(zone, i);
		double extents = judge(sampler, child);

		if (extents >= 0)
			decided += extents;
		else
		{
			undecided[nundecided++] = child;
			total += zm_reader_extents_of(sampler->reader, child);
		}
	}

	/* Take the samples from each end in turn. */
	nsamples = Min(nundecided, paths);
	for (int i = 0; i < nsamples; i++)
	{
		int at = i % 2 == 0 ? i / 2 : nsamples - 1 - i / 2;
		ZmZone child = undecided[(2 * at + 1) * nundecided / (2 * nsamples)];

		found += look_inside(sampler, child, paths / nsamples);
		sampled += zm_reader_extents_of(sampler->reader, child);
		if (i > 0 && found > NEARLY_ALL * sampled)
			break;
	}
	return decided + (nsamples > 0 ? found * total / sampled : 0);
}

/*
 * The share of extents that a test does not exclude.  With "exact_is_free",
 * leaves out those that the map could answer for.
 */
double
zm_estimate_share(ZmReader *reader, const ZmTest *test, bool exact_is_free,
				  int paths)
{
	Sampler sampler = {reader, test, exact_is_free};
	ZmZone top = zm_zone_over(reader->nextents);
	double extents = judge(&sampler, top);

	if (extents < 0)
		extents = look_inside(&sampler, top, paths);
	return reader->nextents > 0 ? extents / reader->nextents : 1;
}

/* A test for values that are typical of a summary's rows */
static ZmTest *
test_of_typical(const ZmSummary *summary, AttrNumber attnum,
				ZmEncoding encoding)
{
	if (zm_summary_has(summary, ZM_SUMMARY_SINGLE))
		return zm_test_of_value(attnum,
								encoding,
								&(ZmValue){.string = zm_summary_single_string(
											   summary)});
	if (zm_encoding_is_string(encoding))
	{
		ZmStringBounds *bounds = palloc(sizeof(ZmStringBounds));
		int at = Min(summary->shared, ZM_BOUND_BYTES - 1);
		ZmEnd end = {true, true, {(const char *) bounds->max, ZM_BOUND_BYTES}};

		zm_summary_string_bounds(summary, bounds);
		bounds->max[at] = (bounds->min[at] + bounds->max[at] + 1) / 2;
		return zm_test_span(attnum, encoding, end, end);
	}

	/* A single made-up key could fall in a gap that no row has. */
	return zm_test_keys(attnum,
						encoding,
						zm_summary_typical_keys(summary),
						false);
}

/* A quick guess at the share of extents that an equality on a column reads */
double
zm_estimate_spread(ZmReader *reader, AttrNumber attnum, ZmEncoding encoding)
{
	static const double places[] = {0.41, 0.73, 0.13};

	for (int i = 0; i < (int) lengthof(places); i++)
	{
		ZmZone zone = {0, (uint32) (places[i] * reader->nextents)};
		ZmSummary summary = zm_reader_facts(reader, attnum, zone)->summary;

		if (zm_summary_has(&summary, ZM_SUMMARY_KNOWN | ZM_SUMMARY_HAS_VALUE))
			return zm_estimate_share(reader,
									 test_of_typical(&summary, attnum, encoding),
									 false,
									 3);
	}
	return 1;
}
