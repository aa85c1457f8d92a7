// Package l2dlib is the vocabulary of learning to defer: cases, scores, decisions and measures.
//
// A case has a label y among K classes and an answer m from each expert. A model either predicts a
// class h or defers to an expert, which costs c. Its risk is its error rate plus what it spends:
//
//	risk = 1 − system accuracy + c · (1 − coverage)
//
// This package is plain Go. Data flows through its subpackages one way:
//
//	load → expert → fit → method → results → chart
//
// Most programs start from package study, which runs that whole chain over a grid.
package l2dlib
