#include "verdict/statistics/distributions.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace kerf {

double t_critical(double degrees, double tail) {
  // By default Boost computes in long double, which is several times slower.
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, Policy> distribution(degrees);
  return boost::math::quantile(boost::math::complement(distribution, tail));
}

}  // namespace kerf
