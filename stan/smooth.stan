// One participant's cells. Time runs on each cell's parametric clock, so a log hazard here is the
// departure from that cell's centre: a quadratic trend plus a low-rank Gaussian process.
functions {
  #include piecewise.stanfunctions
}
data {
  int<lower=1> cells;
  int<lower=1> bins;
  int<lower=1> trends;
  int<lower=trends> terms;
  matrix[bins, terms] basis;
  vector<lower=0>[bins * cells] count;
  vector<lower=0>[bins * cells] exposure;

  vector<lower=0>[trends] trend_sd;
  real population;
  real<lower=0> participant_sd;
  real<lower=0> cell_sd;

  // The Laplace approximation. It only reparameterises: the posterior does not depend on it.
  array[cells] matrix[terms, terms] rotation;
  matrix[terms, cells] information;
  matrix[terms, cells] penalty;
  matrix[terms, cells] score;
}
transformed data {
  row_vector[terms] trend_precision = rep_row_vector(0, terms);
  trend_precision[1 : trends] = inv_square(trend_sd');
  row_vector[terms] is_wiggle = rep_row_vector(1, terms);
  is_wiggle[1 : trends] = rep_row_vector(0, trends);
}
parameters {
  real participant_z;
  row_vector[cells] cell_z;
  matrix[terms, cells] z;
}
transformed parameters {
  row_vector[cells] log_roughness = population + participant_sd * participant_z + cell_sd * cell_z;
}
model {
  row_vector[cells] wiggle_precision = exp(-2 * log_roughness);
  matrix[terms, cells] spread = inv_sqrt(information + diag_post_multiply(penalty, wiggle_precision));
  matrix[terms, cells] rotated = (score .* spread + z) .* spread;
  matrix[terms, cells] coefficient;
  for (c in 1 : cells) {
    coefficient[ : , c] = rotation[c] * rotated[ : , c];
  }
  target += sum(log(spread));  // the Jacobian of the whitening

  matrix[terms, cells] squared = square(coefficient);
  participant_z ~ std_normal();
  cell_z ~ std_normal();
  target += -0.5 * sum(trend_precision * squared);
  target += -0.5 * dot_product(is_wiggle * squared, wiggle_precision) - (terms - trends) * sum(log_roughness);
  target += counts_log_likelihood(to_vector(basis * coefficient), count, exposure);
}
