// The parallel self-terminating or the coactive LBA of a conjunction task, written plainly, trial by trial.
// A trial's density is that of the decision, convolved with a normal base time by the midpoint rule.
functions {
  vector lba_cumulative(vector t, real b, real A, real v, real s) {
    vector[rows(t)] near = ((b - A) - v * t) ./ (s * t);
    vector[rows(t)] far = (b - v * t) ./ (s * t);
    return 1 + s * t / A .* (near .* Phi(near) - far .* Phi(far)
                             + (exp(-0.5 * square(near)) - exp(-0.5 * square(far))) / sqrt(2 * pi()));
  }

  // The masses of "yes" and of "no" between successive times.
  matrix decision(vector t, real v, real s, real A, real yes, real no) {
    int T = rows(t);
    vector[T + 1] F = append_row(0, lba_cumulative(t, yes, A, v, s));
    vector[T + 1] G = append_row(0, lba_cumulative(t, no, A, 1 - v, s));
    return append_col((F[2:] - F[:T]) .* (1 - (G[2:] + G[:T]) / 2), (G[2:] - G[:T]) .* (1 - (F[2:] + F[:T]) / 2));
  }

  vector sooner(vector mass) {
    return cumulative_sum(mass) - mass / 2;
  }
}
data {
  int<lower=0, upper=1> coactive;
  int N;
  int T;
  vector[T] edges;
  vector[T] middles;
  vector[N] rt;
  array[N] int cell;
  array[N] int response;  // 1 is "yes"
  array[9, 2] int level;  // 1 calls for "no", 2 is low and 3 high
  real stray_density;
  vector[15] prior_mean;
  vector[15] prior_sd;
  real usual_log_time;
}
transformed data {
  matrix[T, N] left = rep_matrix(rt', T) - rep_matrix(middles, N);
}
parameters {
  vector[15] theta;
}
model {
  real base = theta[1];
  real base_sd = exp(theta[2]);
  real stray = inv_logit(theta[3]);
  matrix[3, 2] v = Phi(to_matrix(theta[6:11], 3, 2));
  real s = exp(theta[12]);
  real A = 2 * exp(theta[13] + usual_log_time) * inv_logit(theta[14]);
  real gap = exp(theta[13] + usual_log_time) - A / 2;
  real yes = A + gap * exp(theta[15]);
  real no = A + gap / exp(theta[15]);
  array[9] matrix[T, 2] mass;
  vector[N] density;
  for (c in 1:9) {
    int mixed = (level[c, 1] > 1) != (level[c, 2] > 1);
    if (coactive) {
      real k = exp(mixed * theta[5]);
      mass[c] = decision(edges, v[level[c, 1], 1] * v[level[c, 2], 2], s, k * A, k * yes, k * no);
    } else {
      array[2] matrix[T, 2] own;
      for (i in 1:2) {
        real k = exp(mixed * theta[level[c, i] > 1 ? 4 : 5]);
        own[i] = decision(edges, v[level[c, i], i], s, k * A, k * yes, k * no);
      }
      mass[c] = append_col(own[1][:, 1] .* sooner(own[2][:, 1]) + own[2][:, 1] .* sooner(own[1][:, 1]),
                           own[1][:, 2] .* (1 - sooner(own[2][:, 2])) + own[2][:, 2] .* (1 - sooner(own[1][:, 2])));
    }
  }
  for (n in 1:N) {
    density[n] = dot_product(mass[cell[n]][:, response[n]], exp(-0.5 * square((left[:, n] - base) / base_sd)));
  }
  target += sum(log((1 - stray) / (base_sd * sqrt(2 * pi())) * density + stray * stray_density));
  theta ~ normal(prior_mean, prior_sd);
}
