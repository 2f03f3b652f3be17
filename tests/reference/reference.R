# Writes reference.json. Run it through cases.py, which passes a folder with the public data.
suppressMessages({
  library(forecast)
  library(jsonlite)
  library(pROC)
})

public <- function(name) read.csv(file.path(commandArgs(trailingOnly = TRUE), name))
made_up <- fromJSON("made_up.json", simplifyDataFrame = FALSE, simplifyMatrix = FALSE)

diebold_mariano <- function(errors, horizons) {
  grid <- expand.grid(horizon = horizons, power = 1:2)
  Map(function(horizon, power) {
    run <- function(weights) {
      dm.test(errors$candidate, errors$baseline, h = horizon, power = power, varestimator = weights)
    }
    # On a negative variance dm.test warns and drops to horizon 1. We keep the horizon instead.
    test <- tryCatch(run("acf"), warning = function(w) run("bartlett"))
    list(
      horizon = horizon, power = power, weights = test$varestimator,
      statistic = unname(test$statistic), p = unname(test$p.value)
    )
  }, grid$horizon, grid$power)
}

delong <- function(case) {
  curve <- function(scores) roc(case$y, scores, levels = 0:1, direction = "<")
  test <- roc.test(curve(case$candidate), curve(case$baseline), method = "delong", paired = TRUE)
  list(
    statistic = unname(test$statistic), p = test$p.value, interval = as.vector(test$conf.int),
    difference = unname(test$estimate[1] - test$estimate[2])
  )
}

# mcnemar.test is the chi-squared approximation; the exact test is binom.test on discordant items.
mcnemar <- function(counts) {
  exact <- binom.test(counts[1], sum(counts))
  list(
    broken = counts[1], fixed = counts[2], p = exact$p.value,
    odds_interval = as.vector(exact$conf.int / (1 - exact$conf.int)),
    approximate_p = mcnemar.test(matrix(c(0, counts, 0), 2))$p.value
  )
}

wilson <- function(case) {
  test <- suppressWarnings(prop.test(case[1], case[2], conf.level = case[3], correct = FALSE))
  list(successes = case[1], n = case[2], confidence = case[3], interval = as.vector(test$conf.int))
}

corrected_t <- function(scores, n_train, n_test) {
  d <- scores$candidate - scores$baseline
  k <- length(d)
  error <- sqrt((1 / k + n_test / n_train) * var(d))
  list(
    statistic = mean(d) / error, p = 2 * pt(-abs(mean(d) / error), k - 1),
    interval = mean(d) + qt(c(0.025, 0.975), k - 1) * error
  )
}

packages <- c("base", "forecast", "pROC")
write_json(list(
  versions = sapply(packages, function(p) as.character(packageVersion(p)), simplify = FALSE),
  diebold_mariano = diebold_mariano(made_up$errors, c(1, 2, 5, 12)),
  bartlett = diebold_mariano(made_up$alternating_errors, c(2, 4)),
  delong = lapply(made_up$scores, delong),
  mcnemar = lapply(made_up$discordant, mcnemar),
  wilson = lapply(made_up$rates, wilson),
  benjamini_hochberg = p.adjust(made_up$p_values, "BH"),
  holm = p.adjust(made_up$p_values, "holm"),
  chicago = diebold_mariano(public("chicago.csv"), 7),
  iris = corrected_t(public("iris.csv"), 135, 15)
), "reference.json", auto_unbox = TRUE, digits = NA, pretty = TRUE)
