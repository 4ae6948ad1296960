MAVEN := cd spark-jobs/jvm && mvn --batch-mode --quiet

.PHONY: lint-java format-java

lint-java: ## Compile the Java with warnings as errors and check its format
	rm -rf spark-jobs/jvm/target/classes
	$(MAVEN) -Dmaven.compiler.failOnWarning=true compile spotless:check

format-java: ## Format the Java
	$(MAVEN) spotless:apply
