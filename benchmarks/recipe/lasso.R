# glmnet's lasso on each problem of a file. For each size, the held-out scores at the end of the path's stretch with no
# more genes than that. Usage: Rscript lasso.R PROBLEMS SCORES COUNT SIZE...
suppressMessages(library(glmnet))
arguments <- commandArgs(TRUE)
problems <- file(arguments[1], "rb")
scores <- file(arguments[2], "wb")
sizes <- as.integer(arguments[-(1:3)])
numbers <- function(count) readBin(problems, "double", count)

for (problem in seq_len(as.integer(arguments[3]))) {
  shape <- numbers(4)
  train <- matrix(numbers(shape[1] * shape[3]), shape[1])
  test <- matrix(numbers(shape[2] * shape[3]), shape[2])
  y <- numbers(shape[1]) + 1
  classes <- shape[4]
  fit <- suppressWarnings(glmnet(
    train, diag(classes)[y, ], weights = 1 / tabulate(y)[y], family = if (classes == 2) "binomial" else "multinomial",
    standardize = FALSE, dfmax = max(sizes) + 5, pmax = min(ncol(train), 500), lambda.min.ratio = 1e-3, nlambda = 150
  ))
  steps <- sapply(sizes, function(size) max(which(fit$df <= size)))
  weights <- if (classes == 2) list(fit$beta) else fit$beta
  intercepts <- matrix(fit$a0, length(weights))
  for (step in steps) {
    for (class in seq_along(weights)) writeBin(drop(test %*% weights[[class]][, step]) + intercepts[class, step], scores)
  }
}
close(scores)
